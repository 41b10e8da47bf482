package faults

import (
	"net/http"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

const deletionsKey = "boonbane:{.webhooks}:deletions"

func TestWebhooksThroughCrashesAndOutages(t *testing.T) {
	repeat(t, func(t *testing.T) {
		redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
		tr := startHookTrial(t, 3, "--redis", redis.URL)
		tr.during(tooLate(), func() {})
		tr.during(hooktest.Status(http.StatusInternalServerError), func() {})
		tr.during(slowly, func() { tr.crash(tr.replicas[0]) })
		tr.during(slowly, func() {
			redis.Kill()
			tr.awaitFailures()
			redis.Restart()
		})
		tr.during(hooktest.Status(0), func() { tr.crash(tr.replicas[1]) })
		tr.during(hooktest.Hang, func() { tr.crash(tr.replicas[2]) })
		if repeats, lost := tr.finish(); repeats == 0 || lost > 0 {
			t.Errorf("%d repeats prove nothing, or %d events were never stored", repeats, lost)
		}
		for _, pattern := range []string{"*" + recreatedID + "*", deletionsKey, "*:lease:*"} {
			process.Await(t, "no key to be left like "+pattern, func() bool { return len(redis.Do("KEYS", pattern).([]any)) == 0 })
		}
	})
}

func TestWebhooksThroughCrashesOfTheEmbeddedStore(t *testing.T) {
	repeat(t, func(t *testing.T) {
		tr := startHookTrial(t, 1)
		for _, answer := range []hooktest.Answer{slowly, hooktest.Hang, hooktest.Status(http.StatusBadGateway)} {
			tr.during(answer, func() { tr.crash(tr.replicas[0]) })
		}
		if _, lost := tr.finish(); lost > 0 {
			t.Errorf("%d events were never stored", lost)
		}
	})
}

func TestWebhooksRepeatNothingAsSlotsMoveAndReplicasAreReplaced(t *testing.T) {
	repeat(t, func(t *testing.T) {
		cluster := redistest.StartCluster(t)
		tr := startHookTrial(t, 3, "--redis", cluster.URL)
		for i, key := range []string{stateKey(hookSession(0)), stateKey(recreatedID), deletionsKey} {
			tr.during(slowly, func() {
				cluster.MoveSlot(key, func() { time.Sleep(100 * time.Millisecond) })
				tr.redeploy(tr.replicas[i])
			})
		}
		if repeats, lost := tr.finish(); repeats+lost > 0 {
			t.Errorf("%d events came twice, and %d were never stored", repeats, lost)
		}
	})
}

func TestWebhooksThroughSealingAndParkingOnACluster(t *testing.T) {
	repeat(t, func(t *testing.T) {
		cluster := redistest.StartCluster(t, "--appendonly", "yes", "--appendfsync", "always")
		tr := startHookTrial(t, 3, "--redis", cluster.URL, "--cold-store", "file://"+t.TempDir(), "--park-after", "50ms")
		node := cluster.Owner(stateKey(turnsID))
		is := func(state string) bool { return node.Do("HEXISTS", stateKey(turnsID), state) == int64(1) }
		await := func(state string) { process.Await(t, "the session to be "+state, func() bool { return is(state) }) }

		tr.during(hooktest.Status(http.StatusInternalServerError), func() {
			tr.takeTurns(80)
			await("sealed")
			if is("parked") {
				t.Error("the session was parked while it owed events")
			}
			tr.setDisabled(true)
			await("parked")
		})
		tr.setDisabled(false)
		tr.during(slowly, func() { tr.crash(tr.replicas[0]) })
		tr.during(slowly, func() {
			node.Kill()
			tr.awaitFailures()
			node.Restart()
		})
		if _, lost := tr.finish(); lost > 0 {
			t.Errorf("%d events were never stored", lost)
		}
		await("parked")
	})
}

func TestWebhooksDeliverNothingThatAFailoverLoses(t *testing.T) {
	repeat(t, func(t *testing.T) {
		set := redistest.StartSentinel(t, "")
		tr := startHookTrial(t, 2, "--redis", set.URL)
		tr.strike(func() {
			set.CutReplication()
			tr.replicas[0].awaitLog("no replica of the Redis master")
			set.FailOver()
		})
		if _, lost := tr.finish(); lost > 0 {
			t.Errorf("%d events were delivered and then lost", lost)
		}
	})
}

func TestWebhooksFollowALogThatAFailoverRewinds(t *testing.T) {
	repeat(t, func(t *testing.T) {
		set := redistest.StartSentinel(t, "a password")
		tr := startHookTrial(t, 2, "--redis", set.URL, mayLoseData)
		set.AwaitReplication()
		tr.strike(set.CutReplication)
		tr.strike(set.FailOver)
		if _, lost := tr.finish(); lost == 0 {
			t.Error("the failover lost nothing that was delivered, so it proves nothing")
		}
	})
}
