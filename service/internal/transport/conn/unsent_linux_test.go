package conn

import (
	"net"
	"testing"
	"time"
)

func TestTheKernelTakesLittleForAClientThatDoesNotRead(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := NewPool(1<<20).Listen(listener, 1).Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	_ = server.SetWriteDeadline(time.Now().Add(300 * time.Millisecond))
	if taken, _ := server.Write(make([]byte, 8<<20)); taken > 1<<20 {
		t.Errorf("it took %d bytes", taken)
	}
}
