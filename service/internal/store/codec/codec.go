// Package codec encodes each stored value: one byte of format
// version, the payload, and a CRC-32C of both.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// Errors from Decode.
var (
	ErrDamaged = errors.New("it is damaged")
	ErrTooNew  = errors.New("it was written by a newer release")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Message is a generated protobuf message.
type Message interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// Encode returns a message as it is stored.
func Encode(message Message) []byte {
	size := 1 + message.SizeVT()
	encoded := make([]byte, size, size+crc32.Size)
	encoded[0] = byte(FormatOf(message))
	if _, err := message.MarshalToSizedBufferVT(encoded[1:]); err != nil {
		panic(err) // Only a proto2 message with a required field can fail.
	}
	return binary.BigEndian.AppendUint32(encoded, crc32.Checksum(encoded, castagnoli))
}

// IsCurrent reports whether a value that has been decoded is in a format that this release writes.
func IsCurrent(encoded []byte) bool { return len(encoded) > 0 && encoded[0] >= BaseVersion }

// Payload returns the protobuf in a value, unchecked.
func Payload(encoded []byte) []byte {
	if len(encoded) <= crc32.Size {
		return nil
	}
	return encoded[1 : len(encoded)-crc32.Size]
}

// IsIntact reports whether a value matches its checksum, whatever its format.
func IsIntact(encoded []byte) bool {
	end := len(encoded) - crc32.Size
	return end >= 1 && binary.BigEndian.Uint32(encoded[end:]) == crc32.Checksum(encoded[:end], castagnoli)
}

// Decode reads what Encode gave into message.
func Decode(encoded []byte, message Message) error {
	if !IsIntact(encoded) {
		return ErrDamaged
	}
	if version := encoded[0]; version > Version {
		return fmt.Errorf("%w (format %d; this release reads up to %d)", ErrTooNew, version, Version)
	}
	if message.UnmarshalVT(Payload(encoded)) != nil {
		return ErrDamaged
	}
	return nil
}
