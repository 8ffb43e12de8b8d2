package bitrate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/infile"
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

// ReadTrace reads lines of a time in seconds and the throughput in Mbit/s from
// then on, separated by spaces or a comma. The last line lasts as long as the one before it.
func ReadTrace(path string) (*Trace, error) {
	text, err := infile.Read(path, "throughput trace")
	if err != nil {
		return nil, err
	}
	var times, rates []float64
	for n, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(strings.ReplaceAll(line, ",", " "))
		if len(fields) == 0 || n == 0 && !slices.ContainsFunc(fields, isNumber) {
			continue // a blank line or a header
		}
		time, rate, err := parseMeasurement(fields)
		if err == nil && len(times) > 0 && time <= times[len(times)-1] {
			err = errors.New("the time must be later than the one before it")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, n+1, err)
		}
		times, rates = append(times, time), append(rates, rate)
	}
	if len(times) < 2 {
		return nil, fmt.Errorf("%s: a trace needs at least two lines of seconds and Mbit/s", path)
	}
	t := newTrace()
	for i, rate := range rates {
		next := min(i+1, len(times)-1)
		t.extend(times[next]-times[next-1], rate)
	}
	if t.megabytes[len(rates)] < 1e-6*t.seconds[len(rates)] {
		return nil, fmt.Errorf("%s: the trace carries next to no data; its second column should be in Mbit/s", path)
	}
	return t, nil
}

func isNumber(field string) bool {
	v, err := strconv.ParseFloat(field, 64)
	return err == nil && math.Abs(v) < 1e15
}

func parseMeasurement(fields []string) (seconds, mbps float64, err error) {
	if len(fields) != 2 || !isNumber(fields[0]) || !isNumber(fields[1]) {
		return 0, 0, errors.New("expected two numbers: seconds and Mbit/s")
	}
	seconds, _ = strconv.ParseFloat(fields[0], 64)
	if mbps, _ = strconv.ParseFloat(fields[1], 64); mbps < 0 {
		return 0, 0, errors.New("the throughput is negative")
	}
	return seconds, mbps, nil
}
