// Package writeid identifies a write that has no log entry to carry a token, so that a
// store can recognise it when it is sent again.
package writeid

import (
	"crypto/sha256"
	"encoding/hex"
)

const (
	// Size is the length of an id.
	Size = 16
	// Kept is how many ids a session remembers. A write is only sent again within seconds.
	Kept = 64
)

// Of returns the id of the write that makes this head.
func Of(head []byte) string {
	sum := sha256.Sum256(head)
	return hex.EncodeToString(sum[:Size/2])
}
