package uint

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Spec is the property that no input meets the assertions of a VNN-LIB or
// SMT-LIB file, in which X_i are the inputs and Y_j the outputs. The file and the
// model's limits bound the inputs. [Verify] reads it, within its time limit.
//
// A file of Real variables is about real arithmetic, as its standard says. VNN-LIB 2.0 may declare
// floats instead, and further networks of the same sizes. The others are the models of those that are equal-to
// no earlier one, in order. In a violation the outcome's Reference is then the first run, and its Witness the last.
// For a .nnet model the file, and so the outcome, is in normalised units.
func Spec(path string, others ...*Model) Property {
	return spec{path: path, others: slices.Clone(others)}
}

type spec struct {
	path   string
	others []*Model
	record *vnnlib.Record // may be nil
}

func (p spec) String() string { return "no input meets the assertions of " + filepath.Base(p.path) }

// read also returns the model of each network, in the units of the file.
func (p spec) read(c *call) (read vnnlib.Spec, fitted fit, err error) {
	for _, other := range p.others {
		if err := other.checkFields(); err != nil {
			return read, fitted, err
		}
	}
	fitted.given = append([]*Model{c.model}, p.others...)
	if p.record != nil {
		fitted.names = p.record.Networks
	}
	if read, err = vnnlib.ReadSpec(c.ctx, p.path, len(c.model.Features), len(c.model.Outputs), fitted.check); err != nil {
		return read, fitted, err
	}
	if p.record != nil {
		p.record.Spec = read
	}
	if fitted.models == nil { // the file names no network
		fitted.names = nil
		err = fitted.add("")
	}
	if err == nil && len(fitted.models) < len(fitted.given) {
		err = fmt.Errorf("%s needs %s, but was given %d", p.path, count(len(fitted.models), "model"), len(fitted.given))
	}
	return read, fitted, err
}

// plan also makes the call's model and arithmetic those that the file speaks of.
func (p spec) plan(c *call) (*problem, error) {
	read, fitted, err := p.read(c)
	if err == nil {
		err = c.use(fitted.models[0], c.has(optReal) || !read.FloatTypes)
	}
	if err != nil {
		return nil, err
	}
	within, err := c.domain.Limited(c.ctx, read.Query)
	if err != nil {
		return nil, err
	}
	asked := &problem{graph: c.graph, query: within.Query, statement: p.String() + within.Brief()}
	if c.model.file.NNet != nil {
		asked.statement += ", in normalised units"
	}
	if len(read.Runs) > 1 {
		err = joinRuns(c, asked, slice.Pick(fitted.models, read.Runs), p.record)
	} else {
		within.Outputs = c.graph.Outputs()
	}
	if len(read.Runs) == 1 && p.record != nil {
		asked.accept = func(w *engine.Witness) *engine.Witness {
			p.record.X, p.record.Y = w.X, w.Y[:len(c.model.Outputs)]
			return w
		}
	}
	if err == nil && !c.exact {
		inDeclaredTypes(c, asked, fitted)
	}
	return asked, err
}

// joinRuns makes a problem of several runs, whose inputs lie end to end, into one of a single graph.
func joinRuns(c *call, asked *problem, models []*Model, record *vnnlib.Record) error {
	q, err := logic.MultiplyOut(c.ctx, asked.query)
	if err != nil {
		return err
	}
	calls := slices.Repeat([]*call{c}, len(models))
	for k, m := range models {
		if m != c.model {
			if calls[k], err = beside(c, m); err != nil {
				return err
			}
		}
	}
	runs, err := tworun.JoinCopies(q, slice.Map(calls, (*call).outputsOnly)...)
	if err != nil {
		return err
	}
	n := len(c.model.Features)
	asked.graph, asked.query, asked.show = runs.Graph, runs.Query, func(w *engine.Witness, o *Outcome) {
		x := runs.Restore(w.X)
		if o.Reference, o.Witness = c.point(x[:n]), calls[len(calls)-1].point(x[len(x)-n:]); record != nil {
			record.X, record.Y = x, w.Y
		}
	}
	return nil
}

// A posed property is a ready-made query over the model's own inputs and outputs.
type posed struct {
	statement string
	query     *query.Query
	exact     bool // it stands for a file of Real variables
}

func (p posed) String() string { return p.statement }

func (p posed) plan(c *call) (*problem, error) {
	m := c.model
	if q := p.query; q.Inputs != len(m.Features) || q.Outputs != len(m.Outputs) {
		return nil, fmt.Errorf("the property is about %s and %s, but %s has %d and %d",
			count(q.Inputs, "input"), count(q.Outputs, "output"), m.Name, len(m.Features), len(m.Outputs))
	}
	within, err := c.domain.Limited(c.ctx, p.query)
	if err = errors.Join(err, c.use(m, c.exact || p.exact)); err != nil {
		return nil, err
	}
	within.Outputs = c.graph.Outputs()
	return &problem{graph: c.graph, query: within.Query, statement: p.statement + within.Brief()}, nil
}

// inNormalisedUnits returns m with its limits in the units of property files. Whole numbers are not whole there.
func (m *Model) inNormalisedUnits() (*Model, error) {
	if m.file.NNet == nil || m.file.Normalised {
		return m, nil
	}
	d := Description{Name: m.Name, Features: m.Description().Features, Outputs: m.Outputs}
	for i := range d.Features {
		f := &d.Features[i]
		f.Min, f.Max = m.file.Normalise(i, f.Min, f.Max)
		f.Observed, f.Whole = Interval{}, false
		for k, v := range f.Values {
			f.Values[k], _ = m.file.Normalise(i, v, v)
		}
	}
	f, err := m.file.InUnits(true)
	if err != nil {
		return nil, err
	}
	return newModel(f, d, m.Origin, m.SHA256)
}
