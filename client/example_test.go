package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service"
)

func Example() {
	addr, stop := serve()
	defer stop()
	ctx := context.Background()

	c, err := client.New(addr, client.Config{Token: apiKey})
	if err != nil {
		log.Panic(err)
	}
	defer c.Close()

	// Each call gets a request id, and is retried if the connection breaks.
	_, err = c.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: &gamev1.Session{
		Id: "ford", Characters: []*gamev1.Character{{Id: "wren", Name: "Wren"}},
	}})
	if err != nil {
		log.Panic(err)
	}

	_, err = c.SoakHarm(ctx, &apiv1.SoakHarmRequest{SessionId: "ford", Command: &gamev1.SoakHarm{CharacterId: "wren"}})
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(refusal.Reason, refusal.Metadata["character"])
	}
	// Output: NOTHING_TO_SOAK Wren
}

func ExampleClient_Watch() {
	addr, stop := serve()
	defer stop()
	ctx := context.Background()

	c, err := client.New(addr, client.Config{Token: apiKey})
	if err != nil {
		log.Panic(err)
	}
	defer c.Close()
	if _, err := c.CreateSession(ctx, &apiv1.CreateSessionRequest{Session: &gamev1.Session{Id: "ford"}}); err != nil {
		log.Panic(err)
	}

	for update, err := range c.Watch(ctx, "ford", nil) {
		if err != nil {
			log.Panic(err)
		}
		cast := update.Session.GetCharacters()
		fmt.Printf("revision %d has %d characters\n", update.Session.GetRevision(), len(cast))
		if len(cast) == 2 {
			break
		}
		_, err = c.CreateCharacter(ctx, &apiv1.CreateCharacterRequest{SessionId: "ford", Character: &gamev1.Character{Name: "A ferry hand"}})
		if err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// revision 1 has 0 characters
	// revision 2 has 1 characters
	// revision 3 has 2 characters
}

// serve runs a server in this process, and returns its gRPC address.
func serve() (addr string, stop func()) {
	dir := must(os.MkdirTemp("", "boonbane-example"))
	ctx, cancel := context.WithCancel(context.Background())
	server := must(service.Listen(ctx, service.Config{
		GRPCAddr: "127.0.0.1:0", HTTPAddr: "127.0.0.1:0", DataFile: filepath.Join(dir, "games.db"),
		APIKeys: []string{apiKey}, NoTable: true, Logger: slog.New(slog.DiscardHandler),
	}))
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	return server.GRPCAddr(), func() {
		cancel()
		if err := errors.Join(<-done, os.RemoveAll(dir)); err != nil {
			log.Panic(err)
		}
	}
}
