package upgrade_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"testing"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/archive"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// An empty message takes two bytes to store, and hundreds to hold in memory.
func TestEntriesOfManyEmptyMessagesAreImportedAndExportedInBoundedMemory(t *testing.T) {
	t.Parallel()
	events, obstacles := 1_990_000, 240_000
	if servertest.RaceDetectorIsOn() {
		events, obstacles = events/20, obstacles/20
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	c := client{t: t, server: servertest.Start(t)}
	c.ok("POST", "/v1/sessions", adventure(t))

	reader, err := archive.NewReader(bytes.NewReader(c.text("GET", sessionPath+":export", nil)))
	check(err)
	entry, err := reader.Next()
	check(err)
	entry.Events = slices.Repeat([]*gamev1.Event{{}}, events)
	var forged bytes.Buffer
	writer, err := archive.NewWriter(&forged, reader.Header())
	check(err)
	check(errors.Join(writer.Entry(entry), writer.Finish(entry.GetAfter())))
	if _, answer := c.send("POST", "/v1/sessions:import?sessionId=forged", forged.Bytes()); !bytes.Contains(answer, []byte("LIMIT_EXCEEDED")) {
		t.Errorf("the import got %.300s", answer)
	}

	// Play can make such an entry too, since a command is logged with the fields that its mask leaves out.
	sessions := apiv1.NewSessionServiceClient(c.server.Conn)
	_, err = sessions.UpdateScene(t.Context(), &apiv1.UpdateSceneRequest{
		SessionId: sessionID, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"name"}},
		Scene: &gamev1.Scene{Name: "Rubble", Obstacles: slices.Repeat([]*gamev1.Obstacle{{}}, obstacles)},
	})
	check(err)
	var exports sync.WaitGroup
	for range 6 {
		seat, err := sessions.CreateSeat(t.Context(), &apiv1.CreateSeatRequest{SessionId: sessionID, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_DIRECTOR}})
		check(err)
		exports.Go(func() {
			ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+seat.GetToken())
			stream, err := sessions.ExportSession(ctx, &apiv1.ExportSessionRequest{SessionId: sessionID})
			for err == nil {
				_, err = stream.Recv()
			}
			if !errors.Is(err, io.EOF) {
				t.Error(err)
			}
		})
	}
	exports.Wait()

	peak := residentMiB(c.server.Process(), "VmHWM")
	if t.Logf("the server's peak was %d MiB", peak); peak >= 600 && !servertest.RaceDetectorIsOn() {
		t.Error("that is too much memory")
	}
}
