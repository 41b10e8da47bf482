package conn

import (
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func timeToRead(bytes int64, conns ...*Conn) time.Duration {
	began := time.Now()
	var readers sync.WaitGroup
	for _, c := range conns {
		readers.Go(func() { _, _ = io.CopyN(io.Discard, c, bytes) })
	}
	readers.Wait()
	return time.Since(began).Round(time.Second)
}

func TestSendingConnectionsShareOneRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conns := accept(NewPool(1<<30), 4)
		want(t, "the seconds for three sending connections", timeToRead(sendingBytesPerSecond, conns[:3]...).String(), "3s")
		conns[3].Use()
		want(t, "the seconds for one in use", timeToRead(3*sendingBytesPerSecond, conns[3]).String(), "0s")
	})
}

func TestThrottlingEndsWhenAConnectionLeavesTheSendingClass(t *testing.T) {
	for name, end := range map[string]func(*Conn){
		"closed":   func(c *Conn) { _ = c.Close() },
		"in use":   func(c *Conn) { c.Use() },
		"answered": func(c *Conn) { _, _ = c.Write(nil) },
	} {
		synctest.Test(t, func(t *testing.T) {
			c, buffer := accept(NewPool(1<<30), 1)[0], make([]byte, sendingBurst)
			done := make(chan struct{})
			go func() {
				defer close(done)
				for range 3 { // the first is free, and the second takes the burst
					_, _ = c.Read(buffer)
				}
			}()
			synctest.Wait()
			select {
			case <-done:
				t.Fatal("the third read did not wait")
			default:
			}
			began := time.Now()
			end(c)
			if <-done; time.Since(began) != 0 {
				t.Errorf("%s, it waited %v more", name, time.Since(began))
			}
		})
	}
}
