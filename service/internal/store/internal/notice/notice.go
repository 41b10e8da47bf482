// Package notice spells the notices of deletion, which both stores keep as one sorted
// set of names: the tenant, webhook, session, id and time, with spaces between.
package notice

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Prefix returns how the names with these first words begin.
func Prefix(words ...string) string { return strings.Join(words, " ") + " " }

// Of returns how a lane's names begin.
func Of(lane store.Lane) string { return Prefix(lane.Tenant, lane.Webhook, lane.Session) }

// Beyond returns what follows every name with a prefix, and precedes any later one:
// "!" sorts after a space, and before every character of an id.
func Beyond(prefix string) string { return strings.TrimSuffix(prefix, " ") + "!" }

// Names returns a notice for each webhook that a session is deleted now.
func Names(key store.Key, id string, webhooks []string) []string {
	names, deletion := make([]string, len(webhooks)), store.Notice{ID: id, Time: time.Now()}
	for i, webhook := range webhooks {
		names[i] = Name(store.Lane{Key: key, Webhook: webhook}, deletion)
	}
	return names
}

// Name encodes one notice.
func Name(lane store.Lane, deletion store.Notice) string {
	return Of(lane) + Prefix(deletion.ID) + strconv.FormatInt(deletion.Time.UnixMicro(), 10)
}

func parse(name string) (store.Lane, store.Notice) {
	var words [5]string
	copy(words[:], strings.Split(name, " "))
	micros, _ := strconv.ParseInt(words[4], 10, 64) // Only damage makes it fail, and the notice still counts.
	return store.Lane{Key: store.Key{Tenant: words[0], Session: words[2]}, Webhook: words[1]},
		store.Notice{ID: words[3], Time: time.UnixMicro(micros)}
}

// Lanes returns the lanes of some sorted names.
func Lanes(names []string) []store.Lane {
	lanes := make([]store.Lane, len(names))
	for i, name := range names {
		lanes[i], _ = parse(name)
	}
	return slices.Compact(lanes)
}

// Notices returns what a lane's sorted names tell, oldest first. A session has several
// if deleting it took several tries, and then the last one counts.
func Notices(names []string) []store.Notice {
	var deletions []store.Notice
	for _, name := range slices.Backward(names) {
		if _, deletion := parse(name); len(deletions) == 0 || deletions[len(deletions)-1].ID != deletion.ID {
			deletions = append(deletions, deletion)
		}
	}
	slices.SortFunc(deletions, func(a, b store.Notice) int { return a.Time.Compare(b.Time) })
	return deletions
}
