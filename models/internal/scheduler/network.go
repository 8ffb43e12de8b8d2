package scheduler

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

const (
	slots     = 20 // stages in the input, and jobs at most
	square    = slots * slots
	depth     = 8 // rounds of messages from children to parents
	embedding = 8
)

// The input is that of NN4SysBench's decima. These are where its parts start.
const (
	runnableAt = slots * traits          // which stages may be picked
	edgesAt    = runnableAt + slots      // for each round, a matrix of parents by children
	updatesAt  = edgesAt + depth*square  // for each round, the parents that it updates
	membersAt  = updatesAt + depth*slots // a matrix of jobs by stages
	jobsAt     = membersAt + square      // which jobs there are
	ownersAt   = jobsAt + slots          // a matrix of stages by jobs
	inputs     = ownersAt + square
)

// The traits of each stage, which open the input.
const (
	heldTrait = iota
	sourceTrait
	idleTrait
	workTrait
	tasksTrait
	traits
)

var traitFeatures = [traits]uint.Feature{
	{Group: "job_executors", Unit: "20 executors", Max: executors / 20.0},
	{Group: "source", Min: -2, Max: 2, Values: []float64{-2, 0, 2}},
	{Group: "idle_executors", Unit: "20 executors", Max: executors / 20.0},
	{Group: "work", Unit: "100 s", Max: 7},
	{Group: "tasks", Unit: "200 tasks", Max: 1},
}

func features() []uint.Feature {
	all := make([]uint.Feature, 0, inputs)
	for slot := range slots {
		for _, f := range traitFeatures {
			f.Name = fmt.Sprint(f.Group, "_", slot)
			all = append(all, f)
		}
	}
	ends := []int{edgesAt, updatesAt, membersAt, jobsAt, ownersAt, inputs}
	for part, group := range []string{"runnable", "edge", "update", "member", "job", "owner"} {
		for k := range ends[part] - len(all) {
			all = append(all, uint.Feature{Name: fmt.Sprint(group, "_", k), Group: group, Max: 1})
		}
	}
	return all
}

func (ch *choice) encode() []float64 {
	x := make([]float64, inputs)
	for i, s := range ch.stages {
		row := x[i*traits:]
		row[sourceTrait], row[idleTrait] = -2, float64(ch.idle)/20
		row[workTrait], row[tasksTrait] = s.work()/100, float64(s.waiting+s.running)/200
		if s.job == ch.source {
			row[sourceTrait] = 2
		}
		held := 0
		for _, other := range s.job.stages {
			held += other.running
		}
		row[heldTrait] = float64(held) / 20
		_, height := s.path()
		for _, child := range s.children {
			x[edgesAt+(height-1)*square+i*slots+slices.Index(ch.stages, child)] = 1
			x[updatesAt+(height-1)*slots+i] = 1
		}
		j := slices.Index(ch.active, s.job)
		x[membersAt+j*slots+i], x[jobsAt+j], x[ownersAt+i*slots+j] = 1, 1, 1
	}
	for _, i := range ch.runnable {
		x[runnableAt+i] = 1
	}
	return x
}

// A wiring builds the graph network. All its matrices have a row for each slot.
type wiring struct {
	*graph.Builder
	run *system.Run
}

var leaky = graph.Func{Param: 1.0 / 64} // a power of two, which float32 holds exactly

// block draws layers, and returns a function that applies them to each row.
func (w wiring) block(width int) func(graph.ID) graph.ID {
	s := w.run.Stack(width, embedding)
	return func(x graph.ID) graph.ID { return w.Apply(leaky, s.Build(w.Builder, x, leaky)) }
}

// aggregate multiplies embeddings by the matrix of the given rows that starts at a place in the input.
func (w wiring) aggregate(at, rows int, embeddings graph.ID) graph.ID {
	return w.MatMul(w.Slice(w.Input(), at, at+rows*slots), embeddings, graph.Dims{Batch: 1, M: rows, K: slots, N: embedding})
}

// grid makes a matrix of the given width from the elements of x that pick names.
func (w wiring) grid(x graph.ID, width int, pick func(row, column int) int) graph.ID {
	index := make([]int32, slots*width)
	for k := range index {
		index[k] = int32(pick(k/width, k%width))
	}
	return w.Gather(index, x)
}

// beside joins matrices side by side.
func (w wiring) beside(parts ...graph.ID) graph.ID {
	var first, step []int
	start := 0
	for _, part := range parts {
		for column := range w.Size(part) / slots {
			first, step = append(first, start+column), append(step, w.Size(part)/slots)
		}
		start += w.Size(part)
	}
	return w.grid(w.Concat(parts...), len(first), func(row, column int) int { return first[column] + row*step[column] })
}

// network embeds each stage with its descendants, sums those into jobs and the
// jobs into a whole, and scores each stage from all three. A stage that is not
// runnable loses 10,000.
func network(r *system.Run) (*graph.Graph, error) {
	w := wiring{graph.NewBuilder(inputs), r}
	own := w.Slice(w.Input(), 0, runnableAt)
	stages, send, receive := w.block(traits)(own), w.block(embedding), w.block(embedding)
	for round := range depth {
		updated := w.grid(w.Input(), embedding, func(row, _ int) int { return updatesAt + round*slots + row })
		messages := receive(w.aggregate(edgesAt+round*square, slots, send(stages)))
		stages = w.Binary(graph.Add, stages, w.Binary(graph.Mul, updated, messages))
	}
	jobs := w.aggregate(membersAt, slots, w.block(traits+embedding)(w.beside(own, stages)))
	whole := w.grid(w.aggregate(jobsAt, 1, w.block(embedding)(jobs)), embedding, func(_, column int) int { return column })
	scores := r.Stack(traits+3*embedding, 1).Build(w.Builder, w.beside(own, stages, w.aggregate(ownersAt, slots, jobs), whole), leaky)
	blocked := w.Binary(graph.Sub, w.Slice(w.Input(), runnableAt, edgesAt), w.Const(1))
	return w.Finish(w.Binary(graph.Add, scores, w.Binary(graph.Mul, blocked, w.Const(10_000))))
}
