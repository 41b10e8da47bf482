package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/metric"
	"golang.org/x/sync/singleflight"

	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
)

// In the cold store, a session has a folder, and each time that it is parked makes an upload:
//
//	<store id>/<tenant>.<session>.<generation>/<random>.<n>       the upload's parcels, from 0
//	<store id>/<tenant>.<session>.<generation>/<random>.unused    since when no stub has named them
//	<store id>/marker.<random>                                    see marker.go
//
// An upload is immutable. It is kept after a wake, since a failover can bring its stub back.
const (
	// storeIDKey keeps this installation apart from any other in the same cold store.
	storeIDKey = keyPrefix + ".cold}:id"
	// erasuresKey is a sorted set of the folders of deleted sessions, by when each is due.
	erasuresKey = keyPrefix + ".cold}:erasures"
)

var setOnceScript = evenIfFull("redis.call('SET', KEYS[1], ARGV[1], 'NX'); return redis.call('GET', KEYS[1])")

// ParkingOptions are what parking needs.
type ParkingOptions struct {
	Cold cold.Store
	// Reserve, unless nil, reserves memory for a wake in the share of the caller that ctx carries.
	Reserve func(ctx context.Context, bytes int, maxWait time.Duration) (release func(), err error)
	// Admit, unless nil, may refuse a wake that would add some bytes of a tenant's to Redis.
	Admit  func(ctx context.Context, tenant string, bytes int) error
	Logger *slog.Logger
	Meter  metric.Meter
}

// Parking is a store's [store.Parker].
type Parking struct {
	ParkingOptions
	store *Store

	wakes singleflight.Group
	// waking is a semaphore that limits concurrent wakes.
	waking  chan struct{}
	serving context.Context // ends when the store is closed
	stop    context.CancelFunc

	parks, woken, wakeFailures metric.Int64Counter
}

var _ store.Parker = (*Parking)(nil)

// ParkIn gives the store a cold store. Call it before the store is used.
func (s *Store) ParkIn(options ParkingOptions) (*Parking, error) {
	p := &Parking{ParkingOptions: options, store: s, waking: make(chan struct{}, wakesAtOnce)}
	p.serving, p.stop = context.WithCancel(context.Background())
	s.parking = p
	var errs [3]error
	p.parks, errs[0] = options.Meter.Int64Counter("boonbane.sessions.parked",
		metric.WithDescription("Sessions that this replica has moved to the cold store."))
	p.woken, errs[1] = options.Meter.Int64Counter("boonbane.sessions.woken",
		metric.WithDescription("Sessions that this replica has brought back from the cold store."))
	p.wakeFailures, errs[2] = options.Meter.Int64Counter("boonbane.wake.failures",
		metric.WithDescription("Attempts to bring a session back that failed."))
	return p, errors.Join(errs[:]...)
}

// storeID returns the installation's id, and creates it if there is none. It is never cached,
// so that a Redis which has been emptied counts as another installation.
func (p *Parking) storeID(ctx context.Context) (string, error) {
	return p.store.setOnce(ctx, storeIDKey, rand.Text())
}

// setOnce sets a key unless it exists, and returns its value.
func (s *Store) setOnce(ctx context.Context, key, value string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	value, err := setOnceScript.Run(ctx, s.client, []string{key}, value).Text()
	return value, classify(err)
}

// A folder holds the cold data of one session. The generation keeps it apart from earlier
// sessions with the same id, and from ids that differ only in case on a disk that ignores case.
type folder struct {
	storeID    string
	key        store.Key
	generation string
}

func (f folder) String() string {
	return f.storeID + "/" + f.key.Tenant + "." + f.key.Session + "." + f.generation
}

// folderOf returns the folder that a name is, or is in.
func folderOf(name string) (f folder, ok bool) {
	f.storeID, name, _ = strings.Cut(name, "/")
	name, _, _ = strings.Cut(name, "/")
	parts := strings.Split(name, ".")
	if len(parts) != 3 || f.storeID == "" || parts[2] == "" {
		return folder{}, false
	}
	f.key, f.generation = store.Key{Tenant: parts[0], Session: parts[1]}, parts[2]
	return f, true
}

// folderStatus reports whether a folder's session exists, and returns the upload that it is
// parked in, if any.
func (s *Store) folderStatus(ctx context.Context, f folder) (exists bool, upload string, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stored, err := s.client.HMGet(ctx, stateKey(f.key), generationField, stubField).Result()
	if err != nil || stored[0] != f.generation {
		return false, "", classify(err)
	}
	return true, parseStub(string(bytesOf(stored[1]))).upload, nil
}

// A stub stays in Redis, in stubField, while a session is parked. It names the upload in the cold
// store, and how many objects (parcels) that has.
type stub struct {
	upload  string
	parcels int
}

func parseStub(text string) stub {
	upload, parcels, _ := strings.Cut(text, " ")
	return stub{upload: upload, parcels: int(numberOf(parcels))}
}

func (s stub) String() string { return fmt.Sprint(s.upload, " ", s.parcels) }

func (s stub) parcel(n int) string { return s.upload + "." + strconv.Itoa(n) }
