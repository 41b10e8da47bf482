package main

import (
	"context"
	"io"
	"net/http"
)

// turnBytes measures the bodies of the answers in one turn: an advance, a boost and a roll.
func (b *bench) turnBytes(ctx context.Context, h *harness) error {
	service, _ := h.startOnRedis()
	const minimal, gzip = "return=minimal", "gzip"
	for _, way := range []struct{ name, prefer, encoding string }{
		{"turnFull", "", ""}, {"turnFullGzip", "", gzip}, {"turnMinimal", minimal, ""}, {"turnMinimalGzip", minimal, gzip},
	} {
		tables, err := newTables(ctx, service, way.name, 1, partySize)
		if err != nil {
			return err
		}
		var total int64
		err = tables.playEach(ctx, func(ctx context.Context, session, requestID string, m move) error {
			header := http.Header{"Prefer": {way.prefer}, "Accept-Encoding": {way.encoding}}
			body, err := service.fetchWith(ctx, http.MethodPost, m.path(session, requestID), m.json, header)
			if err != nil {
				return err
			}
			defer body.Close()
			n, err := io.Copy(io.Discard, body)
			total += n
			return err
		}, 3)
		if err != nil {
			return err
		}
		b.figures.add(way.name+"Bytes", "bytes", float64(total))
	}
	return nil
}
