// Package fairdice rolls dice that anyone can check afterwards, and checks them.
//
// It is a commit-reveal scheme: a session publishes the hash of a secret, derives every roll from
// that secret, and later reveals it. No roll can then have been chosen after the fact.
package fairdice

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// maxSides is the largest die that one byte can decide.
const maxSides = 256

// A Secret decides every roll of a session until it is revealed.
type Secret [32]byte

// NewSecret returns a random secret.
func NewSecret() Secret {
	var s Secret
	rand.Read(s[:]) // never fails
	return s
}

// String returns the secret as it is revealed, in lower-case hex.
func (s Secret) String() string { return hex.EncodeToString(s[:]) }

// Commitment returns the SHA-256 of the secret's bytes, in lower-case hex.
func (s Secret) Commitment() string {
	sum := sha256.Sum256(s[:])
	return hex.EncodeToString(sum[:])
}

// Dice returns the dice of the change that has this revision and request id.
// It costs no hashing until the first roll, since most commands roll nothing.
func (s Secret) Dice(revision int32, requestID string) *Dice {
	return &Dice{secret: s, revision: revision, requestID: requestID}
}

// Dice is the stream of rolls of one change. It is not safe for concurrent use.
type Dice struct {
	secret    Secret
	revision  int32
	requestID string

	nextBlock int
	unread    []byte
}

// Roll returns the next face of a die with 1 to 256 sides.
func (d *Dice) Roll(sides int32) int32 {
	if sides < 1 || sides > maxSides {
		panic(fmt.Sprintf("fairdice: a die cannot have %d sides", sides))
	}
	// Rejection sampling: bytes from limit up are skipped, since they would favour the low faces.
	limit := 256 - 256%sides
	for {
		if b := int32(d.nextByte()); b < limit {
			return b%sides + 1
		}
	}
}

func (d *Dice) nextByte() byte {
	if len(d.unread) == 0 {
		mac := hmac.New(sha256.New, d.secret[:])
		fmt.Fprintf(mac, "%d:%s:%d", d.revision, d.requestID, d.nextBlock)
		d.unread = mac.Sum(nil)
		d.nextBlock++
	}
	b := d.unread[0]
	d.unread = d.unread[1:]
	return b
}
