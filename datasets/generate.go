package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

const (
	paperSeed  = 2024
	paperCount = 10
	mostValues = 1 << 26 // bounds in one call, which take 1 GB
)

// Recipe says what [Generate] makes. Only Template is needed: the defaults are the paper's.
type Recipe struct {
	Template string // one of [Templates]

	// Size chooses the published network: "small" (the default), "mid" or "large",
	// and for cardinality also "stand-in".
	Size string
	// Model takes the place of the published network. It is always the plain
	// network: a template that needs a dual or a chain builds it.
	Model *uint.Model
	// Inputs are the states, keys or queries of Model that cases are made from;
	// the default is its samples. Targets are their true outputs, which index,
	// bloom and cardinality need.
	Inputs, Targets [][]float64

	Seed    uint32  // 0 means the paper's, 2024
	Count   int     // cases; 0 means 10
	Entries int     // boxes in each case of index and cardinality; 0 means 1
	Free    int     // at most this many inputs of a box vary; 0 leaves the template's
	Width   float64 // of each box, as a multiple of the template's; 0 means 1

	Context context.Context // ends downloads; in a notebook the default is the cell's interrupt
}

// Generated is a benchmark in memory.
type Generated struct {
	Template   string
	Model      *uint.Model
	Properties []uint.Property // one for each case
	queries    []*query.Query
	stem       string // of the network's file
	file       string // the published network's path, or empty
}

// String sums the benchmark up in a line.
func (g *Generated) String() string {
	if g == nil || g.Model == nil {
		return "an empty benchmark"
	}
	return fmt.Sprintf("%s of %s for %s (%s)", words.Count(len(g.Properties), "case"), g.Template, g.Model.Name, g.Model.Origin)
}

// Template is one of the paper's specification templates.
type Template struct {
	Name      string // for [Recipe]
	Statement string // the property, in words
}

type template struct {
	Template
	networks map[string]string // the published network of each size
	entries  bool              // a case has many boxes
	unit     bool              // no input exceeds 1
	skip     int               // draws of ten that come before the paper's own
	pool     func(*job) (pool, error)
	wrap     func(*uint.Model) (*uint.Model, error) // makes the dual or chain, if one is needed
}

func templates() []template {
	return slices.Concat(auroraTemplates(), pensieveTemplates(), decimaTemplates(), structureTemplates(), cardinalityTemplates())
}

// Templates lists the templates that [Generate] knows.
func Templates() []Template {
	return slice.Map(templates(), func(t template) Template { return t.Template })
}

// A job is a recipe with its defaults filled in.
type job struct {
	Recipe
	template
}

// A pool is what the boxes of a template are drawn from.
type pool struct {
	size  int
	entry func(i int) entry
}

// An entry is one box with its bad cases, and the input that it grew from.
type entry struct {
	query.Box
	at  []float64
	bad []query.Case
}

func entryAt(x []float64, bad ...query.Case) entry { return entry{query.PointBox(x), x, bad} }

func (e entry) region() query.Region { return query.Region{Lo: e.Lo, Hi: e.Hi, Cases: e.bad} }

// atMost and atLeast compare variable v with a number.
func atMost(v int, bound float64) query.Case { return query.Case{{Linear: query.Scaled(v, 1, -bound)}} }
func atLeast(v int, bound float64) query.Case {
	return query.Case{{Linear: query.Scaled(v, -1, bound)}}
}

// Generate makes a benchmark from one of NN4SysBench's templates.
func Generate(r Recipe) (*Generated, error) {
	j, err := newJob(r)
	if err != nil {
		return nil, err
	}
	g, err := j.generate()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.Name, err)
	}
	return g, nil
}

func newJob(r Recipe) (*job, error) {
	all := templates()
	at := slices.IndexFunc(all, func(t template) bool { return t.Name == r.Template })
	if at < 0 {
		names := slice.Map(all, func(t template) string { return t.Name })
		return nil, fmt.Errorf("there is no template %q; there are %s", r.Template, strings.Join(names, ", "))
	}
	j := &job{r, all[at]}
	if err := j.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", j.Name, err)
	}
	j.Size, j.Seed, j.Width = cmp.Or(j.Size, "small"), cmp.Or(j.Seed, paperSeed), cmp.Or(j.Width, 1)
	j.Count, j.Entries = cmp.Or(j.Count, paperCount), cmp.Or(j.Entries, 1)
	j.Context = cmp.Or(j.Context, progress.Context())
	if j.Model != nil && j.Inputs == nil {
		j.Inputs = j.Model.Samples
	}
	return j, nil
}

func (j *job) check() error {
	switch {
	case j.Count < 0 || j.Entries < 0 || j.Free < 0 || !(j.Width >= 0) || j.Width > 1e9:
		return errors.New("count, entries, free and width must be positive, and width at most 1e9")
	case j.Entries > 1 && !j.entries:
		return errors.New("its cases have one box each, so it takes no number of entries")
	case j.Model == nil && (j.Inputs != nil || j.Targets != nil):
		return errors.New("inputs and targets need the model that they belong to")
	case j.Model == nil && j.Size != "" && j.networks[j.Size] == "":
		return fmt.Errorf("there is no size %q; there are %s", j.Size, strings.Join(slices.Sorted(maps.Keys(j.networks)), ", "))
	case j.Model == nil:
		return nil
	case j.Size != "":
		return errors.New("give a model or the size of a published one, not both")
	case uint.GraphOf(j.Model) == nil:
		return errors.New("the model is empty")
	}
	return errors.Join(checkRows("input", j.Inputs, len(j.Model.Features)), checkRows("target", j.Targets, len(j.Model.Outputs)))
}

func checkRows(what string, rows [][]float64, length int) error {
	for i, row := range rows {
		if len(row) != length || slices.ContainsFunc(row, func(v float64) bool { return !decimal.Finite(v) }) {
			return fmt.Errorf("%s %d is not %d finite numbers", what, i, length)
		}
	}
	return nil
}

// fits refuses a model of the user's that has other sizes than the template's.
func (j *job) fits(inputs, outputs int) error {
	if m := j.Model; len(m.Features) != inputs || len(m.Outputs) != outputs {
		return fmt.Errorf("it needs a network from %d inputs to %d outputs, and %s is one from %d to %d",
			inputs, outputs, m.Name, len(m.Features), len(m.Outputs))
	}
	return nil
}

// fitsLabelled is fits for a template that needs each input's true output.
func (j *job) fitsLabelled(inputs int) error {
	if err := j.fits(inputs, 1); err != nil {
		return err
	}
	if len(j.Targets) != len(j.Inputs) {
		return fmt.Errorf("it needs a target for each of the %d inputs, and has %d", len(j.Inputs), len(j.Targets))
	}
	return nil
}

func (j *job) generate() (*Generated, error) {
	p, err := j.pool(j)
	if err != nil {
		return nil, err
	}
	g := &Generated{Template: j.Name}
	if err := j.chooseNetwork(g); err != nil {
		return nil, err
	}
	draws, err := j.draw(p.size, len(g.Model.Features))
	if err != nil {
		return nil, err
	}
	chance := newTwister(j.Seed)
	for i, rows := range draws {
		q := &query.Query{Inputs: len(g.Model.Features), Outputs: len(g.Model.Outputs)}
		for _, row := range rows {
			q.Regions = append(q.Regions, j.adjust(p.entry(row), chance))
		}
		g.queries = append(g.queries, q)
		g.Properties = append(g.Properties, uint.PropertyOfQuery(fmt.Sprintf("%s (%s, case %d)", j.Statement, j.Name, i), q, true))
	}
	return g, nil
}

func (j *job) chooseNetwork(g *Generated) (err error) {
	g.Model, g.stem = j.Model, j.networks[j.Size]
	switch {
	case j.Model != nil:
		g.stem = "model"
	case j.Size == "stand-in":
		g.Model, err = standIn(j.Context)
	default:
		g.Model, g.file, err = loadNetwork(j.Context, g.stem)
		return err
	}
	if err == nil && j.wrap != nil {
		g.Model, err = j.wrap(g.Model)
	}
	return err
}

// draw returns, for each case, its rows of the pool.
func (j *job) draw(size, inputs int) ([][]int, error) {
	wanted := j.Count
	if j.entries {
		wanted = j.Entries
	}
	if wanted > size {
		return nil, fmt.Errorf("%d different boxes are asked for, and its data give %d: ask for fewer, or give a model more inputs or samples", wanted, size)
	}
	if float64(j.Count)*float64(j.Entries)*float64(inputs+20) > mostValues {
		return nil, fmt.Errorf("%d cases of %d entries do not fit in memory: make fewer at a time, with different seeds", j.Count, j.Entries)
	}
	chance := newTwister(j.Seed)
	if j.entries {
		draws := make([][]int, j.Count)
		for i := range draws {
			draws[i] = chance.sample(size, j.Entries)
		}
		return draws, nil
	}
	for range j.skip {
		chance.sample(size, min(size, paperCount))
	}
	return slices.Collect(slices.Chunk(chance.sample(size, j.Count), 1)), nil
}

// adjust gives e the difficulty that the recipe asks for.
func (j *job) adjust(e entry, chance *twister) query.Region {
	free := e.Free()
	if j.Width != 1 {
		for _, i := range free {
			x := e.at[i]
			// Every input that a template frees is a quantity, and so not negative.
			e.Lo[i] = max(x+(e.Lo[i]-x)*j.Width, min(e.Lo[i], 0))
			hi := x + (e.Hi[i]-x)*j.Width
			if j.unit {
				hi = min(hi, max(e.Hi[i], 1))
			}
			e.Hi[i] = hi
		}
	}
	if j.Free > 0 && j.Free < len(free) {
		for _, k := range chance.sample(len(free), len(free)-j.Free) {
			e.Lo[free[k]], e.Hi[free[k]] = e.at[free[k]], e.at[free[k]]
		}
	}
	return e.region()
}
