package congestion

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/models/internal/system"
)

func TestAnOverloadedLinkQueuesAndThenDrops(t *testing.T) {
	f := newFlow(system.Testing.Rand(0))
	f.baseRTT, f.rtt, f.capacity, f.randomLoss, f.bandwidth, f.rate = 0.2, 0.2, 15, 0, 100, 200
	f.send() // 20 packets are sent, and about 10 served
	if math.Abs(f.backlog-10) > 0.4 || f.lost != 0 || math.Abs(f.rtt-0.25) > 0.003 {
		t.Errorf("backlog %v, lost %v, round trip %v", f.backlog, f.lost, f.rtt)
	}
	if newest := f.history[27:]; math.Abs(newest[0]-0.5) > 0.1 || math.Abs(newest[2]-2) > 0.2 {
		t.Errorf("twice the bandwidth should show an inflation of 0.5 and a send ratio of 2: %v", newest)
	}
	f.send() // 25 are sent, about 12.5 served, and 5 more fit the queue
	if f.backlog != 15 || math.Abs(f.lost-7.5) > 0.8 {
		t.Errorf("backlog %v, lost %v", f.backlog, f.lost)
	}
}
