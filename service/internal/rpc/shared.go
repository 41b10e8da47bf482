package rpc

import (
	"sync"

	"google.golang.org/protobuf/proto"
)

// A Shared is a response that many streams send. It caches its encoding in each format,
// so neither the message nor the returned bytes may be modified.
type Shared struct {
	Message proto.Message
	size    int

	mu       sync.Mutex
	byFormat map[string][]byte
}

// Share wraps a message for ServerStream.SendMsg.
func Share(message proto.Message) *Shared { return &Shared{Message: message, size: SizeOf(message)} }

// SizeVT returns the message's size as protobuf.
func (s *Shared) SizeVT() int { return s.size }

// Encoded returns the message in a format. It calls encode only if that format is not cached.
func (s *Shared) Encoded(format string, encode func(proto.Message) ([]byte, error)) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if data, ok := s.byFormat[format]; ok {
		return data, nil
	}
	data, err := encode(s.Message)
	if err != nil {
		return nil, err
	}
	if s.byFormat == nil {
		s.byFormat = map[string][]byte{}
	}
	s.byFormat[format] = data
	return data, nil
}
