package service_test

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestUnfinishedFramesTakeNoMoreThanAShare(t *testing.T) {
	withSmallServer(t, func(_ *testing.T, s smallServer) {
		for range 60 {
			s.socket(flooderKey).sendUnfinished(`{"id": 1, "method": "CreateSession"`, 1_000_000)
		}
		s.wantInFlight(16, 32)
		s.wantOthersServed()
		s.socket(fordKey).send(renameFrame(1, "ford")+padding(1_000_000)).next().has("error", noID)

		ws := s.socket(flooderKey).send(getFrame(12, "absent")+padding(1_000_000)).wantError("12", "OVERLOADED")
		ws.flood(1, func(int) string { return padding(1_000_000) + getFrame(13, "absent") })
		ws.wantError(noID, "OVERLOADED").wantClose(1013)

		time.Sleep(31 * time.Second)
		s.wantInFlight(0, 0)
	})
}

func TestASocketThatStopsReadingIsDroppedWithinItsShare(t *testing.T) {
	for name, frame := range map[string]func(int, string) string{
		"reads":    getFrame,
		"watches":  func(id int, session string) string { return watchFrame(id, session) },
		"refusals": func(id int, _ string) string { return callFrame(id, "GetSession", "{}") },
	} {
		t.Run(name, func(t *testing.T) {
			withSmallServer(t, func(t *testing.T, s smallServer) {
				s.createLarge()
				before := runtime.NumGoroutine()
				ws := s.deafSocket(flooderKey)
				ws.flood(100_000, func(id int) string { return frame(id, "large") })
				time.Sleep(time.Second)
				s.wantInFlight(16, 36)
				if started := runtime.NumGoroutine() - before; started > 5000 {
					t.Errorf("the socket's calls have %d goroutines", started)
				}
				s.wantOthersServed()

				time.Sleep(30 * time.Second)
				s.wantInFlight(0, 0)
				ws.listen().wantClose(1006)
			})
		})
	}
}

func TestSocketsWithNoHelloDoNotPushOutOthers(t *testing.T) {
	withSmallServer(t, func(_ *testing.T, s smallServer) {
		idle, oldest := s.socket(fordKey), s.connect().listen()
		for range 2000 { // more than the pool holds
			s.connect()
		}
		synctest.Wait()
		oldest.wantClose(1006)
		idle.send(getFrame(1, "ford")).next().has("error", noID)
		s.socket(fordKey).send(getFrame(1, "ford")).next().has("error", noID)
	})
}

func TestSocketsThatAreOnlyRefusedShareOneRate(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		began, badFrames, badCalls := time.Now(), s.socket(flooderKey), s.socket(flooderKey)
		badFrames.flood(2000, func(int) string { return "{}" })
		synctest.Wait()
		player := s.socket(fordKey)
		for range 100 {
			player.send(getFrame(1, "no id")).wantError("1", "INVALID_REQUEST").send(getFrame(1, "ford")).next().has("error", noID)
		}
		if took := time.Since(began); took > 0 {
			t.Errorf("a socket with some good calls waited %v", took)
		}
		for range 2000 {
			badCalls.send(getFrame(1, "no id")).next()
			badFrames.next()
		}
		if took := time.Since(began); took < 2900*time.Millisecond || took > 3*time.Second {
			t.Errorf("4,000 errors took %v, want a burst of 1,000 and then 1,000 a second", took)
		}
	})
}
