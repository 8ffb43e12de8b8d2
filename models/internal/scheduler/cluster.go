package scheduler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/models/internal/system"
)

const (
	executors   = 15
	jobsPerRun  = 30
	meanArrival = 12  // seconds between jobs, which keeps the executors about 90% busy
	moveSeconds = 0.2 // for an executor to change jobs
)

// A stage is a batch of equal tasks that may start once its parents have finished.
type stage struct {
	job               *job
	parents, children []*stage
	seconds           float64 // for one task
	waiting, running  int     // tasks
}

func (s *stage) finished() bool { return s.waiting+s.running == 0 }
func (s *stage) work() float64  { return s.seconds * float64(s.waiting+s.running) }

func (s *stage) runnable() bool {
	return s.waiting > 0 && !slices.ContainsFunc(s.parents, func(p *stage) bool { return !p.finished() })
}

// path returns the most work on any chain that starts at s, and the most stages after s on one.
func (s *stage) path() (work float64, height int) {
	for _, c := range s.children {
		w, h := c.path()
		work, height = max(work, w), max(height, h+1)
	}
	return work + s.work(), height
}

// A job is a graph of stages. It keeps only the unfinished ones, parents first.
type job struct {
	arrival float64
	stages  []*stage
}

func (j *job) work() (seconds float64) {
	for _, s := range j.stages {
		seconds += s.work()
	}
	return seconds
}

// newJob draws two to six stages. Jobs differ in size by a factor of over a hundred.
func newJob(rng *rand.Rand, arrival float64) *job {
	j, size := &job{arrival: arrival}, math.Exp(system.Between(rng, -1.5, 1))
	for range 2 + rng.IntN(5) {
		s := &stage{job: j, seconds: size * system.Between(rng, 0.2, 1.5), waiting: 1 + int(size*system.Between(rng, 5, 60))}
		for i, earlier := range j.stages {
			if rng.IntN(len(j.stages)-i+1) == 0 {
				s.parents, earlier.children = append(s.parents, earlier), append(earlier.children, s)
			}
		}
		j.stages = append(j.stages, s)
	}
	return j
}

type executor struct {
	job   *job   // the last one that it worked for
	stage *stage // nil while it is idle
	until float64
}

// A cluster is an event simulation. An executor stays with its stage while that has tasks waiting.
type cluster struct {
	clock          float64
	coming, active []*job
	executors      [executors]executor
	completions    []float64 // for each finished job, the seconds since it arrived
}

// A choice is what a policy is shown: idle executors that come from one job, and
// the stages of the oldest jobs that fit the network's input together.
type choice struct {
	*cluster
	stages   []*stage
	runnable []int // positions in stages
	source   *job
	idle     int
}

// simulate runs a stream of jobs, and returns the time that each took.
// The policy returns the position of a runnable stage, and is asked only if there are several.
func simulate(rng *rand.Rand, policy func(*choice) int) []float64 {
	c := &cluster{}
	for at := 0.0; len(c.coming) < jobsPerRun; at += meanArrival * rng.ExpFloat64() {
		c.coming = append(c.coming, newJob(rng, at))
	}
	return c.run(policy)
}

func (c *cluster) run(policy func(*choice) int) []float64 {
	for len(c.coming)+len(c.active) > 0 {
		c.advance()
		for ch := c.choice(); len(ch.runnable) > 0; ch = c.choice() {
			picked := ch.runnable[0]
			if len(ch.runnable) > 1 {
				picked = policy(ch)
			}
			c.assign(ch.source, ch.stages[picked])
		}
	}
	return c.completions
}

// advance moves to the next arrival or end of a task.
func (c *cluster) advance() {
	c.clock = math.Inf(1)
	for _, e := range c.executors {
		if e.stage != nil {
			c.clock = min(c.clock, e.until)
		}
	}
	if len(c.coming) > 0 && c.coming[0].arrival <= c.clock {
		c.clock, c.active, c.coming = c.coming[0].arrival, append(c.active, c.coming[0]), c.coming[1:]
	}
	for i := range c.executors {
		if e := &c.executors[i]; e.stage != nil && e.until <= c.clock {
			s := e.stage
			s.running, e.stage = s.running-1, nil
			if s.waiting > 0 {
				c.start(e, s)
			}
		}
	}
	c.active = slices.DeleteFunc(c.active, func(j *job) bool {
		j.stages = slices.DeleteFunc(j.stages, (*stage).finished)
		if len(j.stages) == 0 {
			c.completions = append(c.completions, c.clock-j.arrival)
		}
		return len(j.stages) == 0
	})
}

func (c *cluster) start(e *executor, s *stage) {
	s.waiting, s.running = s.waiting-1, s.running+1
	e.stage, e.until = s, c.clock+s.seconds
	if e.job != s.job {
		e.job, e.until = s.job, e.until+moveSeconds
	}
}

func (c *cluster) assign(source *job, s *stage) {
	for i := range c.executors {
		if e := &c.executors[i]; e.stage == nil && e.job == source && s.waiting > 0 {
			c.start(e, s)
		}
	}
}

// choice has no runnable stage if no executor is idle.
func (c *cluster) choice() *choice {
	ch := &choice{cluster: c}
	for _, e := range c.executors {
		if e.stage == nil && (ch.idle == 0 || e.job == ch.source) {
			ch.source, ch.idle = e.job, ch.idle+1
		}
	}
	for _, j := range c.active {
		if ch.idle == 0 || len(ch.stages)+len(j.stages) > slots {
			break
		}
		for _, s := range j.stages {
			if s.runnable() {
				ch.runnable = append(ch.runnable, len(ch.stages))
			}
			ch.stages = append(ch.stages, s)
		}
	}
	return ch
}

// priorities favour the job with the least work left, and in it the stage on the longest path.
// They are shares that add up to one.
func (ch *choice) priorities() []float64 {
	shares, total := make([]float64, slots), 0.0
	for _, i := range ch.runnable {
		path, _ := ch.stages[i].path()
		work := ch.stages[i].job.work()
		shares[i] = math.Exp(path/work) / (work * work * work)
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}
