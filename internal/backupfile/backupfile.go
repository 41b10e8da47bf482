// Package backupfile writes and reads the file format of a backup, which docs/backup.md describes:
//
//	"boonbane-backup 1\n"
//	frames, each a 4-byte big-endian length and a BackupFrame compressed with zstd
//	a length of 0, and the SHA-256 of every byte before that hash
//
// zstd's checksum of each frame stops a reader before it uses a damaged record. The SHA-256
// shows that no frame is missing, repeated or moved.
package backupfile

const (
	// Version is the format that this release writes, and the newest that it reads.
	Version = 1

	// magic begins the first line, and is followed by the version.
	magic = "boonbane-backup "

	// maxFrameBytes bounds a frame, compressed or not, so that damage cannot exhaust memory.
	// The largest record holds one log entry or block, and those are at most 80 MiB.
	maxFrameBytes = 96 << 20
)
