// Package packed compresses a message that is seldom read.
package packed

import (
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// MaxSize bounds a message, packed or not, so that damage cannot fill the memory.
// No log entry is larger than an export's line, which is 64 MiB.
const MaxSize = 80 << 20

// coders is the concurrency of the encoder and the decoder, which keep buffers for each caller.
const coders = 2

// Only a bad option is an error.
var (
	encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(coders), zstd.WithWindowSize(1<<20), zstd.WithEncoderLevel(zstd.SpeedFastest))
	decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(coders), zstd.WithDecoderMaxMemory(MaxSize))
)

// The encoder creates a channel on first use. If that happened inside a testing/synctest bubble, using
// the encoder outside it would panic.
var _ = encoder.EncodeAll([]byte{0}, nil)

// Pack encodes a message with [codec.Encode], and compresses it.
func Pack(message codec.Message) ([]byte, error) {
	encoded := codec.Encode(message)
	if len(encoded) > MaxSize {
		return nil, fmt.Errorf("%d bytes are too many to unpack again", len(encoded))
	}
	return encoder.EncodeAll(encoded, make([]byte, 0, len(encoded)/4)), nil
}

// Unpack decodes what Pack gave, or fails with [store.ErrDamaged].
func Unpack(data []byte, message codec.Message) error {
	encoded, err := decoder.DecodeAll(data, nil)
	if err == nil {
		err = codec.Decode(encoded, message)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return nil
}
