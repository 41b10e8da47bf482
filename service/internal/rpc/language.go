package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/boonbane/boonbane/locale"
)

// LanguageKey is the metadata in which a caller lists the languages that it prefers.
const LanguageKey = "boonbane-language"

// Localize returns middleware that chooses each call's language, for locale.From to give, and
// names it in the content-language header.
func Localize(languages *locale.Catalog) Middleware {
	return func(_ *Method, next Handler) Handler {
		return func(stream grpc.ServerStream) error {
			preferences := metadata.ValueFromIncomingContext(stream.Context(), LanguageKey)
			s := &localized{ServerStream: stream, language: languages.Match(preferences...)}
			s.ctx = locale.NewContext(stream.Context(), s.language)
			err := next(s)
			// A gRPC client does not retry a call that got headers, so an error has them only where they matter.
			if err != nil && preferences != nil && status.Code(err) != codes.Unavailable {
				s.announce()
			}
			return err
		}
	}
}

type localized struct {
	grpc.ServerStream
	ctx       context.Context
	language  *locale.Language
	announced bool
}

func (s *localized) Context() context.Context { return s.ctx }

func (s *localized) SendMsg(message any) error {
	s.announce()
	return s.ServerStream.SendMsg(message)
}

func (s *localized) announce() {
	if !s.announced {
		s.announced = true
		_ = s.SetHeader(metadata.MD{"content-language": {s.language.Tag()}}) // It fails only if the caller has gone.
	}
}
