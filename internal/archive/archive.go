// Package archive writes and reads a session's export, which docs/export.md describes.
//
// An export is UTF-8 text with one JSON object a line:
//
//	{"format":"boonbane-export","version":1,"sessionId":"weir","revision":2,"crc32":"…"}
//	{"entry":{"revision":1,…},"crc32":"…"}
//	{"entry":{"revision":2,…},"crc32":"…"}
//	{"state":{…},"crc32":"…"}
//	{"sha256":"…","crc32":"…"}
//
// Each line's CRC-32 locates damage. The last line's SHA-256 of all earlier lines shows
// that none is missing, repeated or from another export.
package archive

import (
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
)

const (
	// BaseVersion is the version of an export of a session in stored format 1 or 2.
	BaseVersion = 1
	// Version is the newest that this release reads. It has the same layout, and marks a session
	// in stored format 3. No release writes version 2.
	Version = 3

	// MaxLine bounds a line's length in bytes, and so the memory that reading takes.
	// An entry holds at most three copies of a 2 MiB session, a 1 MiB command and
	// its events, and JSON spells a byte in at most six.
	MaxLine = 64 << 20

	// maxObjects bounds the JSON objects on a line. An empty one is three bytes of text, but
	// hundreds once decoded. The largest valid session has under a quarter of this.
	maxObjects = 2_000_000

	// maxBlankTail bounds the bytes of blank lines at the end, so that an import cannot be endless.
	maxBlankTail = 64 << 10

	formatName = "boonbane-export"
)

// How each kind of line starts.
const (
	headerStart  = `{"format":"` + formatName + `",`
	entryStart   = `{"entry":`
	stateStart   = `{"state":`
	closingStart = `{"sha256":`
)

// A Header says what an export holds.
type Header struct {
	SessionID string
	// Revision is the session's revision, and so the number of entries.
	Revision int32
	// Version is BaseVersion or Version. A Writer takes 0 as BaseVersion.
	Version int
}

type headerLine struct {
	Format    string `json:"format"`
	Version   int    `json:"version"`
	SessionID string `json:"sessionId"`
	Revision  int32  `json:"revision"`
}

const (
	checksumStart = `,"crc32":"`
	checksumSize  = len(checksumStart + `01234567"}`)
)

// appendChecksum appends the crc32 field of a line's body, and the closing brace.
func appendChecksum(dst, body []byte) []byte {
	return fmt.Appendf(dst, `%s%08x"}`, checksumStart, crc32.ChecksumIEEE(body))
}

// closingBody returns the last line without its checksum, given the hash of the lines before it.
func closingBody(sum hash.Hash) string {
	return closingStart + `"` + hex.EncodeToString(sum.Sum(nil)) + `"`
}
