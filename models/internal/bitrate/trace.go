package bitrate

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/uintlab/uintlab/models/internal/system"
)

// Trace is a link's throughput over time, as the megabytes that it has carried
// by each moment. It starts again when it ends.
type Trace struct{ seconds, megabytes []float64 }

func newTrace() *Trace { return &Trace{[]float64{0}, []float64{0}} }

// extend adds a stretch at a steady rate, of which the video gets 95%.
func (t *Trace) extend(seconds, mbps float64) {
	last := len(t.seconds) - 1
	t.seconds = append(t.seconds, t.seconds[last]+seconds)
	t.megabytes = append(t.megabytes, t.megabytes[last]+0.95*mbps/8*seconds)
}

// generate draws a link whose level jumps about every half minute, with noise each second.
func generate(rng *rand.Rand) *Trace {
	t := newTrace()
	typical, swing := math.Exp(system.Between(rng, math.Log(0.5), math.Log(6))), system.Between(rng, 0.1, 0.6)
	level := typical
	for range 320 {
		if rng.Float64() < 1.0/30 {
			level = typical * math.Exp(swing*rng.NormFloat64())
		}
		t.extend(1, max(level*math.Exp(0.25*rng.NormFloat64()), 0.1))
	}
	return t
}

// download returns the seconds that a request made at the given time takes.
func (t *Trace) download(at, megabytes float64) float64 {
	const roundTrip = 0.08
	return max(follow(t.megabytes, t.seconds, follow(t.seconds, t.megabytes, at)+megabytes)-at, 0) + roundTrip
}

// follow reads one of a trace's rising columns at a value of the other.
func follow(from, to []float64, at float64) float64 {
	last := len(from) - 1
	laps := math.Floor(at / from[last])
	at -= laps * from[last]
	i := sort.SearchFloat64s(from[:last], at)
	if i == 0 || from[i] == from[i-1] {
		return laps*to[last] + to[i]
	}
	return laps*to[last] + to[i-1] + (to[i]-to[i-1])*(at-from[i-1])/(from[i]-from[i-1])
}
