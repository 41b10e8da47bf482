package redisstore

import (
	_ "embed"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store/internal/writeid"
)

// The outcomes that scripts return.
const (
	committed = iota
	conflict
	repeat
	wait
	parked
	foundEntries
	foundBlock
	failed
	// unlessSealed is added to conflict or repeat if the entry at the write's revision has been
	// sealed. The caller must check whether that entry is its own.
	unlessSealed = 16
)

const (
	// turnLength is how long a replica whose write conflicted is the session's only writer, so that it
	// can reload and retry. See lua/commit.lua.
	turnLength = 100 * time.Millisecond
	// burstLength is what is left of a turn after its first write.
	burstLength = 10 * time.Millisecond
	// writerSize is the length of every name in a queue of writers.
	writerSize = 10
)

// constants is prepended to every script. It is one line, so line numbers in errors stay right.
var constants = fmt.Sprintf(
	"local COMMITTED, CONFLICT, REPEAT, WAIT, PARKED, ENTRIES, BLOCK, FAILED, UNLESS_SEALED = %d, %d, %d, %d, %d, %d, %d, %d, %d; "+
		"local HEAD, GENERATION, SEALED, STUB, WOKEN = %q, %q, %q, %q, %q; "+
		"local TURN_MS, BURST_MS, WRITE_IDS_SIZE, UNPACK_MAX = %d, %d, %d, 1000; "+
		"local NO_HEAD = 'DAMAGED it has no head that this release can read'; ",
	committed, conflict, repeat, wait, parked, foundEntries, foundBlock, failed, unlessSealed,
	headField, generationField, sealedField, stubField, wokenField,
	turnLength.Milliseconds(), burstLength.Milliseconds(), writeid.Kept*writeid.Size)

// evenIfFull returns a script that runs even when Redis is at maxmemory.
func evenIfFull(source string) *redis.Script {
	return redis.NewScript("#!lua flags=allow-oom\n" + constants + source)
}

var (
	//go:embed lua/commit.lua
	commitSource string
	//go:embed lua/batch.lua
	batchSource string
	//go:embed lua/check.lua
	checkSource string
	//go:embed lua/readlog.lua
	readLogSource string
	//go:embed lua/generation.lua
	generationSource string
	//go:embed lua/delete.lua
	deleteSource string
	//go:embed lua/stage.lua
	stageSource string
	//go:embed lua/publish.lua
	publishSource string
)

// Each script may run twice, since go-redis sends it again after a lost reply.
var (
	commitScript     = redis.NewScript(constants + commitSource)
	batchScript      = redis.NewScript(constants + "local function commit(KEYS, ARGV) " + commitSource + " end\n" + batchSource)
	checkScript      = redis.NewScript(constants + checkSource)
	readLogScript    = redis.NewScript(constants + readLogSource)
	generationScript = redis.NewScript(constants + generationSource)
	deleteScript     = redis.NewScript(constants + deleteSource)
	stageScript      = redis.NewScript(constants + stageSource)
	publishScript    = redis.NewScript(constants + publishSource)
)
