package native

import (
	"container/heap"
	"math"
)

// These limit the memory of waiting subproblems. A proof takes the same work in any order, but a bracket on a minimum narrows
// only if the lowest bound goes first, so it gets more.
const (
	decidingBytes   = 16 << 20
	minimisingBytes = 384 << 20
)

// A queue is best first: it gives out the subproblem with the lowest bound. Once its memory is used up it turns depth first,
// which needs almost none.
type queue struct {
	ranked        ranking
	overflow      []*node
	bytes, budget int
}

func (q *queue) len() int { return len(q.ranked) + len(q.overflow) }

func (q *queue) push(n *node) {
	if q.bytes > q.budget {
		q.overflow = append(q.overflow, n)
		return
	}
	q.bytes += n.bytes()
	heap.Push(&q.ranked, n)
}

func (q *queue) pop() *node {
	if last := len(q.overflow) - 1; last >= 0 {
		n := q.overflow[last]
		q.overflow[last], q.overflow = nil, q.overflow[:last]
		return n
	}
	n := heap.Pop(&q.ranked).(*node)
	q.bytes -= n.bytes()
	return n
}

// least returns the lowest bound in the queue.
func (q *queue) least() float64 {
	least := math.Inf(1)
	if len(q.ranked) > 0 {
		least = q.ranked[0].bound
	}
	for _, n := range q.overflow {
		least = min(least, n.bound)
	}
	return least
}

// A ranking is a heap of subproblems by bound.
type ranking []*node

func (r ranking) Len() int           { return len(r) }
func (r ranking) Less(i, j int) bool { return r[i].bound < r[j].bound }
func (r ranking) Swap(i, j int)      { r[i], r[j] = r[j], r[i] }
func (r *ranking) Push(n any)        { *r = append(*r, n.(*node)) }

func (r *ranking) Pop() any {
	last := len(*r) - 1
	n := (*r)[last]
	(*r)[last], *r = nil, (*r)[:last]
	return n
}
