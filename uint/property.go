package uint

import (
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Property is a claim about a model, to be given to [Verify]. Making one never
// fails: its names and numbers are checked against the model when it is verified.
type Property interface {
	// String states the property in words.
	String() string
	plan(c *call) (*problem, error)
}

// A problem is a property as the engines see it: a search for a counterexample.
type problem struct {
	graph *graph.Graph // the model's own, or a rewrite of it
	query *query.Query
}

// A posed property is a ready-made query over the model's own inputs and outputs.
type posed struct {
	statement string
	query     *query.Query
}

func (p posed) String() string { return p.statement }

func (p posed) plan(c *call) (*problem, error) {
	return &problem{graph: c.model.graph, query: p.query}, nil
}

// A call is one use of the API.
type call struct{ model *Model }
