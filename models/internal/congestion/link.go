package congestion

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/models/internal/system"
)

const (
	episodeSteps     = 400
	minRate, maxRate = 40, 1000 // packets a second
	actionGain       = 0.025    // the change of rate for an output of 1
)

// A flow is one sender on one bottleneck link with a drop-tail queue. Traffic is
// a fluid, and time moves in monitor intervals of half a round trip.
type flow struct {
	rng        *rand.Rand
	losses     *rand.Rand // apart from rng, so that every sender meets the same bandwidths
	bandwidth  float64    // packets a second
	baseRTT    float64    // seconds
	capacity   float64    // packets that the queue holds
	randomLoss float64

	rate, backlog float64
	rtt, leastRTT float64
	lost          float64 // packets, in the last interval
	history       []float64
	totals
}

// totals add up an episode's intervals.
type totals struct{ reward, used, delay, loss float64 }

func newFlow(rng *rand.Rand) *flow {
	f := &flow{
		rng:        rng,
		losses:     rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64())),
		bandwidth:  system.Between(rng, 100, 500),
		baseRTT:    2 * system.Between(rng, 0.05, 0.5),
		capacity:   1 + math.Floor(math.Exp(system.Between(rng, 0, 8))),
		randomLoss: max(0, system.Between(rng, -0.05, 0.05)), // half the links have none
		leastRTT:   math.Inf(1),
		history:    slices.Repeat([]float64{0, 1, 1}, historySteps),
	}
	f.rate, f.rtt = f.bandwidth*system.Between(rng, 0.3, 1.5), f.baseRTT
	return f
}

// adjust changes the rate as a network's output asks.
func (f *flow) adjust(action float64) {
	if change := actionGain * action; change >= 0 {
		f.rate *= 1 + change
	} else {
		f.rate /= 1 - change
	}
}

// send runs one monitor interval.
func (f *flow) send() {
	if f.rng.Float64() < 0.01 { // other traffic comes or goes
		f.bandwidth = system.Between(f.rng, 100, 500)
	}
	f.rate = min(max(f.rate, minRate), maxRate)
	seconds := f.rtt / 2
	sent, served := f.rate*seconds, f.bandwidth*seconds*system.Between(f.rng, 0.97, 1.03)
	f.lost = min(poisson(f.losses, sent*f.randomLoss), sent/2)
	before, waiting := f.backlog, f.backlog+sent-f.lost
	delivered := min(waiting, served)
	f.backlog = min(waiting-delivered, f.capacity)
	f.lost += waiting - delivered - f.backlog
	f.rtt = f.baseRTT + (before+f.backlog)/2/f.bandwidth
	// The later half of the packets wait longer than the earlier half by half the queue's growth.
	f.observe((f.backlog-before)/f.bandwidth/2/seconds, sent/delivered)
	f.reward += 0.01*delivered/seconds - f.rtt - 2*f.lost/sent
	f.used += delivered / served
	f.delay += f.rtt - f.baseRTT
	f.loss += f.lost / sent
}

// observe adds an interval to the history, with the jitter of real measurements.
func (f *flow) observe(inflation, sendRatio float64) {
	rtt := f.rtt * system.Between(f.rng, 1, 1.08)
	f.leastRTT = min(f.leastRTT, rtt)
	seen := []float64{inflation + 0.02*f.rng.NormFloat64(), rtt / f.leastRTT, sendRatio * system.Between(f.rng, 0.95, 1.05)}
	f.history = append(f.history[len(signals):], system.Clamp(seen, signals)...)
}

func poisson(rng *rand.Rand, mean float64) (n float64) {
	for at := rng.ExpFloat64(); at < mean; at += rng.ExpFloat64() {
		n++
	}
	return n
}

// oracle sees the link itself. It steers towards the rate that fills the link
// and drains the queue within four round trips.
func (f *flow) oracle() float64 {
	target := max(f.bandwidth/(1-f.randomLoss)-f.backlog/(4*f.rtt), f.bandwidth/3)
	return min(max(0.25*math.Log(target/f.rate)/actionGain, -8), 4)
}

// aimd returns a sender whose window grows by a packet each round trip, and
// halves on loss at most once a round trip.
func aimd(f *flow) func() {
	window, halved := f.rate*f.rtt, false
	return func() {
		halved = f.lost > 0 && !halved
		if halved {
			window = max(window/2, minRate*f.rtt)
		} else {
			window += 0.5
		}
		f.rate = window / f.rtt
	}
}
