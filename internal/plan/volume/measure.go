package volume

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

const (
	// mostFailures limits the parts that are halved for want of finite bounds.
	mostFailures = 20_000
	// finest is the share of a part that is left open by rounding alone.
	finest = 0x1p-36
	// pictureSize is the number of points along each side of a picture.
	pictureSize = 200
)

// Goal says how to measure.
type Goal struct {
	Law     Law
	Axes    []int     // of the picture: up to two positions in Free
	Through []float64 // an input that the picture passes through, or nil for the centre
	Threads int
	// Bytes is the memory at which the work ends. Past half of it, new parts share their parents' nets.
	Bytes int
	// Enough says whether an estimate ends the work, and Progress is told it now
	// and then. They are called one at a time.
	Enough   func(Estimate) bool
	Progress func(Estimate)
}

// Estimate has proved lower bounds on the chances that an input which meets the
// premise is safe, and that it is bad. Each is at most 1 less the other.
type Estimate struct {
	Safe, Unsafe float64
	Parts        int // boxes bounded
}

// Measurement is the outcome of Measure.
type Measurement struct {
	Estimate
	Empty   bool // the premise is proved to have no chance at all
	Reason  engine.Reason
	Picture *Picture // nil if it has no axes
}

// A tally counts mass in whole grains, rounded down, so that sums are exact and
// a part can be taken out again when its halves come in.
type tally struct{ safe, unsafe, outside int64 }

// grains is at least the mass of all cells together.
const grains = 1 << 62

func (t *tally) add(other tally, sign int64) {
	t.safe, t.unsafe, t.outside = t.safe+sign*other.safe, t.unsafe+sign*other.unsafe, t.outside+sign*other.outside
}

// A piece is a part that has been weighed.
type piece struct {
	part
	tally
	open   float64       // the mass that is not decided; the heaviest is halved first
	kind   Kind          // of the whole piece
	stuck  engine.Reason // why it cannot be halved
	failed bool          // it had no finite bounds
	input  int           // where to halve it; negative if it has not been bounded yet
	at     engine.Jump   // its two sides are equal unless it is a threshold of trees
	shared int           // its share of its net's bytes
}

func (p *piece) bytes() int { return 320 + 16*len(p.Lo) + len(p.truths) + p.shared }

type pieces []*piece

func (q pieces) Len() int           { return len(q) }
func (q pieces) Less(i, j int) bool { return q[i].open > q[j].open }
func (q pieces) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *pieces) Push(p any)        { *q = append(*q, p.(*piece)) }

func (q *pieces) Pop() any {
	last := len(*q) - 1
	p := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return p
}

// A run is what the workers of one measurement share.
type run struct {
	Goal
	ctx     context.Context
	picture *Picture
	scale   float64 // grains to a unit of mass

	mu   sync.Mutex
	wake sync.Cond
	open pieces
	// kinds counts the pieces of each kind, those that workers hold included.
	kinds                 [Outside + 1]int
	sum                   tally
	best                  Estimate
	busy, bytes, failures int
	stuck                 engine.Reason
	enough                bool
	err                   error
	reported              time.Time
}

// Measure narrows an estimate, starting with the part that has the most undecided mass, until it is enough or ctx ends.
func (s *Space) Measure(ctx context.Context, goal Goal) (Measurement, error) {
	cells, err := s.cells(ctx)
	if err != nil {
		return Measurement{}, err
	}
	r := &run{Goal: goal, ctx: ctx, picture: s.slice(goal.Axes, goal.Through, pictureSize)}
	r.wake.L = &r.mu
	if err := r.start(cells); err != nil {
		return Measurement{}, err
	}
	var workers sync.WaitGroup
	for range goal.Threads {
		workers.Go(func() { r.serve(s.newWorker(ctx)) })
	}
	workers.Wait()
	m := Measurement{Estimate: r.best, Picture: r.picture, Empty: r.only(Outside)}
	switch {
	case r.enough || r.kinds[Undecided] == 0:
	case r.bytes > r.Bytes || errors.Is(r.err, resource.ErrOutOfMemory):
		m.Reason = engine.Memory
	case len(r.open) > 0:
		m.Reason = engine.Stopped
	default:
		m.Reason = r.stuck
	}
	if errors.Is(r.err, resource.ErrOutOfMemory) {
		return m, nil
	}
	return m, r.err
}

func (r *run) start(cells []*cell) error {
	total, weighty := 0.0, false
	for _, c := range cells {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		mass := r.Law.weigh(c.Box)
		p := &piece{part: part{Box: c.Box, cell: c}, open: mass.high, input: -1}
		r.picture.each(c.Box, func(kind *Kind, _ []float64) { *kind = Undecided })
		total, weighty = round.AddUp(total, mass.high), weighty || mass.low > 0
		r.admit(p)
	}
	if total != 0 && !weighty {
		return errors.New("the distribution gives the property's region too little weight to measure")
	}
	r.scale = grains / max(total, round.Tiny) * (1 - 4*round.Unit)
	return nil
}

func (r *run) serve(w *worker) {
	for p, hasRoom := r.take(); p != nil; p, hasRoom = r.take() {
		var parts []*piece
		err := engine.Guard(func() error {
			parts = r.refine(w, p, hasRoom)
			return nil
		})
		r.replace(p, parts, err)
	}
}

// take returns the next piece, or nil at the end, and whether there is room for more nets.
func (r *run) take() (p *piece, hasRoom bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.ctx.Err() == nil && !r.enough && r.err == nil && r.bytes <= r.Bytes {
		if len(r.open) > 0 {
			r.busy++
			return heap.Pop(&r.open).(*piece), r.bytes < r.Bytes/2
		}
		if r.busy == 0 {
			break
		}
		r.wake.Wait()
	}
	return nil, false
}

func (r *run) refine(w *worker, p *piece, hasRoom bool) []*piece {
	boxes := []query.Box{p.Box}
	if p.input >= 0 {
		boxes = []query.Box{halve(p.Box, p.input, p.at.Before)[0], halve(p.Box, p.input, p.at.After)[1]}
	}
	var parts []*piece
	// No input lies between neighbouring float64s. A wider gap is weighed only if its turn comes.
	if math.Nextafter(p.at.Before, math.Inf(1)) < p.at.After {
		gap := halve(halve(p.Box, p.input, p.at.Before)[1], p.input, p.at.After)[0]
		parts = append(parts, &piece{part: p.within(gap), open: r.Law.weigh(gap).high, input: -1})
	}
	for _, b := range boxes {
		if p.at.Found() && b.Lo[p.input] == b.Hi[p.input] {
			continue // a threshold on a face
		}
		next := r.weigh(w, p.within(b))
		if !hasRoom {
			next.net, next.shared = p.net, p.shared/len(boxes)
		} else if next.net != nil {
			next.shared = next.net.Bytes()
		}
		parts = append(parts, next)
	}
	return parts
}

// weigh bounds a part, and chooses where to halve it.
func (r *run) weigh(w *worker, p part) *piece {
	mass := r.Law.weigh(p.Box)
	if mass.high == 0 {
		r.picture.each(p.Box, func(kind *Kind, _ []float64) { *kind = cmp.Or(*kind, Outside) })
		return &piece{kind: Outside}
	}
	v := w.bound(p)
	r.picture.paint(r.ctx, w.Space, &v)
	grainsOf := func(share float64) int64 {
		if share == 1 {
			return int64(mass.low * r.scale)
		}
		return int64(share * mass.even * r.scale)
	}
	next := &piece{
		part: v.part, tally: tally{grainsOf(v.safe), grainsOf(v.unsafe), grainsOf(v.outside)},
		open: mass.high - (1-v.open())*mass.even, kind: v.kind(), failed: v.err != nil,
	}
	if next.kind != Undecided {
		return next
	}
	if next.stuck = w.whyStuck(&v); next.stuck != engine.Settled || len(p.Lo) == 0 {
		next.stuck = cmp.Or(next.stuck, engine.Undefined)
		return next
	}
	if next.input = w.loosest(&v); next.open > 2*v.open()*mass.high+finest*mass.high {
		next.input = r.Law.roughest(p.Box)
	} else if w.rounded && w.onlyRoundingLeft(&v) {
		next.stuck = engine.Rounding
		return next
	} else if at, ok := w.threshold(&v, next.input); ok {
		next.at = at
		return next
	}
	at := w.halfway(r.Law, p.Box, next.input)
	if next.at = (engine.Jump{Before: at, After: at}); next.open <= finest*mass.high || !(p.Lo[next.input] < at && at < p.Hi[next.input]) {
		next.stuck = engine.Tie
	}
	return next
}

// replace puts a piece's parts in its place.
func (r *run) replace(p *piece, parts []*piece, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.wake.Broadcast()
	r.busy--
	if err != nil || r.ctx.Err() != nil { // the parts may have been given up half way
		r.err = cmp.Or(r.err, err)
		heap.Push(&r.open, p)
		return
	}
	r.sum.add(p.tally, -1)
	r.kinds[Undecided]--
	r.bytes -= p.bytes()
	for _, next := range parts {
		r.admit(next)
	}
	r.best = Estimate{
		Safe:   max(r.best.Safe, r.chance(Safe, r.sum.safe)),
		Unsafe: max(r.best.Unsafe, r.chance(Unsafe, r.sum.unsafe)),
		Parts:  r.best.Parts + len(parts),
	}
	r.enough = r.enough || r.Enough(r.best)
	if time.Since(r.reported) > 50*time.Millisecond {
		r.reported = time.Now()
		r.Progress(r.best)
	}
}

func (r *run) admit(p *piece) {
	r.sum.add(p.tally, 1)
	r.kinds[p.kind]++
	if p.failed {
		if r.failures++; r.failures > mostFailures || p.stuck == engine.Tie {
			p.stuck = engine.Undefined
		}
	}
	if r.stuck = max(r.stuck, p.stuck); p.kind == Undecided && p.stuck == engine.Settled {
		r.bytes += p.bytes()
		heap.Push(&r.open, p)
	}
}

// only reports whether every piece that is not outside is of the given kind.
func (r *run) only(kind Kind) bool {
	for other, count := range r.kinds[:Outside] {
		if count > 0 && Kind(other) != kind {
			return false
		}
	}
	return true
}

// chance divides the mass that is proved to be of a kind by all that may meet the premise.
func (r *run) chance(kind Kind, mass int64) float64 {
	if mass > 0 && r.only(kind) {
		return 1
	}
	return math.Min(1, float64(mass)/float64(grains-r.sum.outside)*(1-4*round.Unit))
}
