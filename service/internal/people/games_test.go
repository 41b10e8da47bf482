package people

import (
	"path/filepath"
	"slices"
	"testing"

	"go.opentelemetry.io/otel/metric/noop"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/codec"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

func TestAGameThatAnEarlierReleaseSummarizedIsListedByTheCurrentRule(t *testing.T) {
	ctx := t.Context()
	file, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
	storetest.WantError(t, err, nil)
	defer file.Close()
	start := func() *Directory {
		l, err := ledger.New(ledger.Config{Store: file, Reader: budget.Reader{Store: file}, MaxLogBytes: func(string) int64 { return 1 << 20 }, Meter: noop.Meter{}})
		storetest.WantError(t, err, nil)
		return New(file, l)
	}
	key := store.Key{Tenant: "club", Session: "mill"}
	_, err = start().ledger.Create(ctx, ledger.Opening{Key: key, Host: NewHost("club", "dara")},
		&gamev1.Session{Characters: []*gamev1.Character{{Id: "ines"}}, Scene: &gamev1.Scene{TurnOrder: []string{"ines"}}})
	storetest.WantError(t, err, nil)

	record, err := file.Load(ctx, key)
	storetest.WantError(t, err, nil)
	head, err := ledger.DecodeHead(record.Head)
	storetest.WantError(t, err, nil)
	head.Nonce++
	storetest.WantError(t, file.Commit(ctx, key, store.Write{
		Expect: record.Head, Head: codec.Encode(head), Put: map[string][]byte{ledger.SummaryField: codec.Encode(&storagev1.Summary{HasPeople: true})},
	}), nil)

	var waits []waiting.Wait
	for game, err := range start().Games(ctx, "club", "dara", "") {
		storetest.WantError(t, err, nil)
		waits = append(waits, game.Waits...)
	}
	if want := []waiting.Wait{{Reason: waiting.Director}}; !slices.Equal(waits, want) {
		t.Errorf("the waits are %v, want %v", waits, want)
	}
}
