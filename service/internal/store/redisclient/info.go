package redisclient

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// info is what matters here of a server's INFO reply. INFO is used because hosted services
// often forbid CONFIG.
type info struct {
	// forbidden means that the server does not allow INFO, so the other fields are empty.
	forbidden bool

	version        string
	runID          string
	appendOnly     bool
	evictionPolicy string
	// memoryLimit is maxmemory or, where that is not set, the machine's memory.
	usedMemory, memoryLimit int64

	isReplica     bool
	replicationID string
	// wasReplica means that the server was promoted: it still has its old master's replication id.
	wasReplica bool
	// connectedReplicas includes those that are still receiving their first copy, and
	// onlineReplicas does not.
	connectedReplicas, onlineReplicas int
	// replicaLag is the shortest time since an online replica last reported to the server.
	replicaLag time.Duration
}

func parseInfo(text string) info {
	fields := parsePairs(text, "\r\n", ":")
	i := info{
		version:        fields["redis_version"],
		runID:          fields["run_id"],
		appendOnly:     fields["aof_enabled"] == "1",
		evictionPolicy: fields["maxmemory_policy"],
		usedMemory:     number(fields["used_memory"]),
		memoryLimit:    cmp.Or(number(fields["maxmemory"]), number(fields["total_system_memory"])),
		isReplica:      fields["role"] == "slave",
		replicationID:  fields["master_replid"],
		wasReplica:     strings.Trim(fields["master_replid2"], "0") != "",

		connectedReplicas: int(number(fields["connected_slaves"])),
	}
	for n := range i.connectedReplicas {
		replica := parsePairs(fields["slave"+strconv.Itoa(n)], ",", "=")
		if replica["state"] != "online" {
			continue
		}
		if lag := time.Duration(number(replica["lag"])) * time.Second; i.onlineReplicas == 0 || lag < i.replicaLag {
			i.replicaLag = lag
		}
		i.onlineReplicas++
	}
	return i
}

func parsePairs(text, betweenPairs, withinPair string) map[string]string {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(text, betweenPairs) {
		name, value, _ := strings.Cut(pair, withinPair)
		pairs[name] = value
	}
	return pairs
}

// number returns 0 for a field that is missing.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
