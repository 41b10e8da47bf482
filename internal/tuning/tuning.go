// Package tuning holds the settings that exist only for speed. The benchmark's baseline server uses
// them too, so that the comparison is fair.
package tuning

import (
	"math"
	"os"
	"runtime/debug"

	"google.golang.org/grpc"
)

// ballast is a heap ballast: the collector counts it as live, which delays collections, but it is
// never written, so it takes no physical memory.
var ballast []byte

// Runtime lets garbage grow to 96 MiB plus half the live heap, unless GOGC is set.
// Go's default, all of the live heap, collects a small heap too often and doubles a
// large one. GOMEMLIMIT would do neither, but thrashes once the heap outgrows it.
func Runtime() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
		ballast = make([]byte, 2*96<<20)
		// GOMEMLIMIT is about real memory, so the ballast must not count against it.
		if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64-int64(len(ballast)) {
			debug.SetMemoryLimit(limit + int64(len(ballast)))
		}
	}
}

// GRPC returns the options of a gRPC server.
func GRPC() []grpc.ServerOption {
	return []grpc.ServerOption{
		// Calls mostly wait for the store, so there are far more workers than cores.
		// Each keeps its grown stack, and a call that finds none free gets a goroutine.
		grpc.NumStreamWorkers(256),
		// A static window turns off gRPC's BDP estimation, which sends a ping on every burst.
		grpc.StaticConnWindowSize(4 << 20),
	}
}
