package bitrate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/models/internal/system"
)

const (
	chunks       = 48
	chunkSeconds = 4
	maxBuffer    = 60  // seconds
	stallPenalty = 4.3 // reward lost for each second of stall
	levels       = 6
	historySteps = 8
	sizeSwing    = 0.2 // how far a chunk's size strays from its bitrate's
)

// kbps is the bitrate of each level.
var kbps = [levels]float64{300, 750, 1200, 1850, 2850, 4300}

func nominalSize(level int) float64 { return kbps[level] * chunkSeconds / 8000 }

// A player is what a planner has to know of a session.
type player struct {
	clock, buffer float64
	level, next   int // the last chunk's level, and the chunk to fetch
}

// A session is one video on one link.
type session struct {
	player
	trace                 *Trace
	scenes                [chunks]float64 // each chunk's size, as a multiple of its bitrate's
	throughput, downloads [historySteps]float64
}

// Chunk is one decision of a session and what came of it.
type Chunk struct {
	State               []float64
	Kbps, Stall, Reward float64
}

// newSession starts with the first chunk fetched at the second level. Its wait is not counted as a stall.
func newSession(rng *rand.Rand, trace *Trace, start float64) *session {
	s := &session{trace: trace, player: player{clock: start}}
	for i := range s.scenes {
		s.scenes[i] = 1 + system.Between(rng, -sizeSwing, sizeSwing)
	}
	s.play(1)
	return s
}

// fetch returns the player after one more chunk.
func (s *session) fetch(p player, level int) (after player, seconds, reward float64) {
	seconds = s.trace.download(p.clock, s.scenes[p.next]*nominalSize(level))
	reward = (kbps[level]-math.Abs(kbps[level]-kbps[p.level]))/1000 - stallPenalty*max(seconds-p.buffer, 0)
	buffer := max(p.buffer-seconds, 0) + chunkSeconds
	wait := max(buffer-maxBuffer, 0)
	return player{p.clock + seconds + wait, buffer - wait, level, p.next + 1}, seconds, reward
}

func (s *session) play(level int) (stall, reward float64) {
	after, seconds, reward := s.fetch(s.player, level)
	copy(s.throughput[:], append(s.throughput[1:], s.scenes[s.next]*nominalSize(level)/seconds))
	copy(s.downloads[:], append(s.downloads[1:], seconds/10))
	stall, s.player = max(seconds-s.buffer, 0), after
	return stall, reward
}

func (s *session) state() []float64 {
	x := slices.Concat([]float64{kbps[s.level] / kbps[levels-1], s.buffer / 10}, s.throughput[:], s.downloads[:])
	for level := range levels {
		x = append(x, s.scenes[s.next]*nominalSize(level))
	}
	return system.Clamp(append(x, float64(chunks-s.next)/chunks), features())
}

// watch plays the rest of the video.
func (s *session) watch(choose func(state []float64) int) (played []Chunk) {
	for s.next < chunks {
		state := s.state()
		level := choose(state)
		stall, reward := s.play(level)
		played = append(played, Chunk{state, kbps[level], stall, reward})
	}
	return played
}

// regrets returns how much worse than the best each level is, for a planner
// that knows the coming throughput and looks four chunks ahead.
func (s *session) regrets() []float64 {
	values := make([]float64, levels)
	for level := range values {
		values[level] = s.value(s.player, level, 3)
	}
	best := slices.Max(values)
	for level, v := range values {
		values[level] = best - v
	}
	return values
}

func (s *session) value(p player, level, further int) float64 {
	p, _, reward := s.fetch(p, level)
	if further == 0 || p.next == chunks {
		// Buffer is worth something for as long as there is video left to spend it on.
		return reward + 1.5*math.Sqrt(p.buffer)*min(float64(chunks-p.next)/8, 1)
	}
	best := math.Inf(-1)
	for next := max(level-2, 0); next <= min(level+1, levels-1); next++ {
		best = max(best, s.value(p, next, further-1))
	}
	return reward + best
}

// bufferBased rises from the least bitrate at 5 s of buffer to the greatest at 15 s (Huang et al., 2014).
func bufferBased(state []float64) int {
	return int(min(max((10*state[1]-5)/10, 0), 1) * (levels - 1))
}
