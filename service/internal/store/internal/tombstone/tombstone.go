// Package tombstone encodes tombstones, which both stores keep as one sorted set of names:
// the tenant, webhook, session, id and time, separated by spaces.
package tombstone

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Prefix returns the prefix of the names that start with these words.
func Prefix(words ...string) string { return strings.Join(words, " ") + " " }

// Of returns the prefix of a key's names.
func Of(delivery store.DeliveryKey) string {
	return Prefix(delivery.Tenant, delivery.Webhook, delivery.Session)
}

// Beyond returns the exclusive upper bound of the names with a prefix. "!" sorts after a
// space, and before every character of an id.
func Beyond(prefix string) string { return strings.TrimSuffix(prefix, " ") + "!" }

// Names returns one name for each webhook, for a session that is being deleted now.
func Names(key store.Key, id string, webhooks []string) []string {
	names, deletion := make([]string, len(webhooks)), store.Tombstone{ID: id, Time: time.Now()}
	for i, webhook := range webhooks {
		names[i] = Name(store.DeliveryKey{Key: key, Webhook: webhook}, deletion)
	}
	return names
}

// Name encodes one tombstone.
func Name(delivery store.DeliveryKey, deletion store.Tombstone) string {
	return Of(delivery) + Prefix(deletion.ID) + strconv.FormatInt(deletion.Time.UnixMicro(), 10)
}

func parseName(name string) (store.DeliveryKey, store.Tombstone) {
	var words [5]string
	copy(words[:], strings.Split(name, " "))
	micros, _ := strconv.ParseInt(words[4], 10, 64) // A damaged time becomes 0, and the tombstone is kept.
	return store.DeliveryKey{Key: store.Key{Tenant: words[0], Session: words[2]}, Webhook: words[1]},
		store.Tombstone{ID: words[3], Time: time.UnixMicro(micros)}
}

// Keys returns the distinct keys of some sorted names.
func Keys(names []string) []store.DeliveryKey {
	deliveries := make([]store.DeliveryKey, len(names))
	for i, name := range names {
		deliveries[i], _ = parseName(name)
	}
	return slices.Compact(deliveries)
}

// Parse decodes one key's sorted names, oldest first. A deletion that was retried has
// several names, and only the last is returned.
func Parse(names []string) []store.Tombstone {
	var deletions []store.Tombstone
	for _, name := range slices.Backward(names) {
		if _, deletion := parseName(name); len(deletions) == 0 || deletions[len(deletions)-1].ID != deletion.ID {
			deletions = append(deletions, deletion)
		}
	}
	slices.SortFunc(deletions, func(a, b store.Tombstone) int { return a.Time.Compare(b.Time) })
	return deletions
}
