package jsoncodec

import (
	"strings"

	"google.golang.org/grpc/status"
)

// AppendStatus is Append for a status, which cannot fail.
func AppendStatus(buf []byte, s *status.Status) []byte {
	described := s.Proto()
	described.Message = strings.ToValidUTF8(described.GetMessage(), "\uFFFD")
	// Only text that is not UTF-8 could fail, and details are checked as they are attached.
	text, _ := Append(buf, described)
	return text
}
