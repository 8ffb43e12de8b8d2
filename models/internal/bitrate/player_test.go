package bitrate

import (
	"math"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestADownloadWaitsOutAnOutageAndLapsTheTrace(t *testing.T) {
	trace := newTrace()
	trace.extend(2, 8/0.95) // a megabyte a second
	trace.extend(3, 0)
	for _, c := range []struct{ at, megabytes, seconds float64 }{{0, 1, 1}, {1, 2, 5}, {3, 1, 3}, {10, 4.5, 10.5}} {
		if got := trace.download(c.at, c.megabytes); !near(got, c.seconds+0.08) {
			t.Errorf("%+v took %v", c, got)
		}
	}
}

func TestThePlayerStallsAndWaits(t *testing.T) {
	s := &session{trace: newTrace(), scenes: [chunks]float64{1}}
	s.trace.extend(1, 0.4/0.95) // 750 kbps for 4 s then takes 7.5 s
	after, _, reward := s.fetch(player{buffer: 5}, 1)
	if !near(after.buffer, 4) || !near(reward, 0.75-0.45-4.3*2.58) {
		t.Errorf("after a stall: %+v, reward %v", after, reward)
	}
	if after, _, _ = s.fetch(player{buffer: 60}, 0); !near(after.buffer, 60) || !near(after.clock, 4) {
		t.Errorf("with a full buffer: %+v", after)
	}
}
