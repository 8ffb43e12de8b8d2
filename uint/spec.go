package uint

import (
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/copies"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/vnnlib"
)

// Spec is the property that no input meets the assertions of a VNN-LIB or
// SMT-LIB file, in which X_i are the inputs and Y_j the outputs. The file alone
// bounds the inputs. [Verify] reads it, within its time limit.
//
// VNN-LIB 2.0 may declare further networks that are equal-to the first. In a
// violation the outcome's Reference is then the first one's input, and its Witness the last one's.
func Spec(path string) Property { return spec{path} }

type spec struct{ path string }

func (p spec) String() string { return "no input meets the assertions of " + filepath.Base(p.path) }

func (p spec) plan(c *call) (*problem, error) {
	n := len(c.model.Features)
	read, err := vnnlib.ReadSpec(c.ctx, p.path, n, len(c.model.Outputs))
	if err != nil {
		return nil, err
	}
	if read.Copies == 1 {
		return posed{query: read.Query}.plan(c)
	}
	if legal := c.legal(nil); legal != nil {
		read.Query.Legal = slices.Repeat(legal, read.Copies)
	}
	runs, err := copies.Join(c.model.graph, read.Query)
	return &problem{graph: runs.Graph, query: runs.Query, show: func(w *solve.Witness, o *Outcome) {
		x := runs.Restore(w.X)
		o.Reference, o.Witness = c.point(x[:n]), c.point(x[len(x)-n:])
	}}, err
}
