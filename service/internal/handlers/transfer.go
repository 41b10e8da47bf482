package handlers

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/transfer"
)

const chunkBytes = 64 << 10

// ExportSession implements SessionService.
func (a *API) ExportSession(r *apiv1.ExportSessionRequest, stream grpc.ServerStreamingServer[apiv1.ExportSessionResponse]) error {
	c, now, err := a.read(stream.Context(), r)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(chunkWriter(func(chunk []byte) error {
		if err := c.Pace(len(chunk)); err != nil {
			return err
		}
		if err := a.checkStillSees(c, r); err != nil {
			return err
		}
		return stream.Send(&apiv1.ExportSessionResponse{Chunk: chunk})
	}), chunkBytes)
	if err := transfer.Export(c.Context(), a.ledger, now, out); err != nil {
		return err
	}
	return out.Flush()
}

// ImportSession implements SessionService.
func (a *API) ImportSession(stream grpc.ClientStreamingServer[apiv1.ImportSessionRequest, apiv1.ImportSessionResponse]) error {
	first, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	c := callOf(stream.Context())
	export := &chunkReader{stream: stream, rest: first.GetChunk(), err: err}
	opening, err := c.opening("sessionId", first.GetSessionId(), "", "")
	if err != nil {
		return err
	}
	imported, err := a.importSession(c, opening, export)
	if err != nil {
		return err
	}
	return stream.SendAndClose(&apiv1.ImportSessionResponse{Session: imported})
}

func (a *API) importSession(c call, opening ledger.Opening, export io.Reader) (*gamev1.Session, error) {
	ctx := c.Context()
	done, err := a.quota.BeginImport(ctx, c.quotaRequest(opening))
	if err != nil {
		return nil, err
	}
	defer done()
	staged, err := transfer.Stage(ctx, a.ledger, opening, export)
	if err != nil {
		return nil, err
	}
	defer staged.Close(ctx)

	// The tenant's settings may have changed during the upload.
	if c.TenantInfo, err = a.tenants.Get(ctx, c.Tenant); err != nil {
		return nil, err
	} else if err := c.MayCreate(c.TenantInfo); err != nil {
		return nil, err
	}
	return a.addSession(c, opening, func() (*ledger.Snapshot, error) { return staged.Publish(ctx) })
}

// A chunkWriter sends each write as one or more messages of a stream.
type chunkWriter func(chunk []byte) error

func (send chunkWriter) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, chunkBytes) {
		// A message may still be read after Send returns, and p is used again.
		if err := send(bytes.Clone(chunk)); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

type chunkReader struct {
	stream grpc.ClientStreamingServer[apiv1.ImportSessionRequest, apiv1.ImportSessionResponse]
	rest   []byte
	err    error
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		var message *apiv1.ImportSessionRequest
		message, r.err = r.stream.Recv()
		r.rest = message.GetChunk()
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
