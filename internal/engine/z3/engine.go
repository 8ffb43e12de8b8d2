// Package z3 decides queries with the Z3 solver. It writes the network and the query in SMT-LIB over exact rationals, and runs
// the z3 program on a pipe.
//
// It shares no bounds with the native engine, so it serves as a second opinion. It does not round, so it can settle ties. A
// proof is always an "unsat" from z3, and a witness is always replayed.
package z3

import (
	"context"
	"errors"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// keptNetworks is how many regions keep their encoding between probes.
const keptNetworks = 64

// Engine is a engine.Engine. Each call runs one z3 process of its own.
type Engine struct {
	// Plain writes out every neuron. Otherwise fixed inputs, and the ReLUs that
	// intervals show to be stable over a region, are folded away exactly.
	Plain bool
}

// Decide implements engine.Engine. Nodes counts the checks that z3 made.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	if err := validate(g, q, nil); err != nil {
		return engine.Answer{}, err
	}
	var answer engine.Answer
	s := &session{Engine: e, g: g, q: q}
	err := s.run(ctx, func() error { return s.decide(&answer) })
	answer.Nodes = s.checks
	if err != nil {
		answer.Reason, err = interruption(ctx, err)
	}
	return answer, err
}

// interruption tells a search that was cut short from one that failed.
func interruption(ctx context.Context, err error) (engine.Reason, error) {
	switch {
	case ctx.Err() != nil:
		return engine.Stopped, nil
	case errors.Is(err, resource.ErrOutOfMemory):
		return engine.Memory, nil
	}
	return engine.Stopped, err
}

// session is one call's conversation with z3.
type session struct {
	Engine
	g *graph.Graph
	q *query.Query // what a witness must meet
	// objective, when minimising, gives the functions whose greatest is to be low in a case.
	objective func(region, c int) query.Objective

	z3     *process
	kept   map[int]*region
	checks int
}

func (s *session) run(ctx context.Context, work func() error) (err error) {
	s.z3, err = start(ctx)
	if err != nil {
		return err
	}
	defer s.z3.close()
	s.kept = map[int]*region{}
	return work()
}

// region returns the encoding of one region, or nil if it plainly holds no witness.
func (s *session) region(index int) (*region, error) {
	if r := s.kept[index]; r != nil {
		return r, nil
	}
	d, inhabited := domainOf(s.q.Regions[index], s.q.Legal)
	if !inhabited || len(s.q.Regions[index].Cases) == 0 {
		return nil, nil
	}
	n, err := encode(s.z3.ctx, s.g, d, s.Plain)
	if err != nil {
		return nil, err
	}
	r := &region{session: s, network: n, domain: d, index: index}
	if s.objective != nil && len(s.kept) < keptNetworks {
		s.kept[index] = r
	}
	return r, nil
}

func (s *session) decide(answer *engine.Answer) error {
	for index := range s.q.Regions {
		witness, open, err := s.probe(index, math.Inf(1))
		if witness != nil {
			answer.Status, answer.Reason, answer.Witness = engine.Sat, engine.Settled, witness
			return nil
		}
		if err != nil {
			return err
		}
		if open == engine.Settled {
			answer.Proved++
		} else {
			answer.Reason = open
		}
	}
	if answer.Proved == len(s.q.Regions) {
		answer.Status = engine.Unsat
	}
	return nil
}

// probe looks in one region for a witness whose objective is at most level. If
// it finds none, the reason is Settled only if it is proved that there is none.
// A witness stands even if there is an error too.
func (s *session) probe(index int, level float64) (*engine.Witness, engine.Reason, error) {
	r, err := s.region(index)
	if r == nil {
		return nil, engine.Settled, err
	}
	targets, err := r.targets(level)
	if err != nil {
		return nil, engine.Stopped, err
	}
	witness, open, err := r.search(targets)
	if witness == nil && open == engine.Settled && err == nil {
		open, err = r.definedness()
	}
	return witness, open, err
}
