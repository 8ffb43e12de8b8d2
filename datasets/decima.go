package datasets

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/uint"
)

// Where a Decima state keeps its parts. The matrices are stages × stages.
const (
	stages        = 20
	stageFeatures = 5 // the last two are the remaining work and tasks
	runnableAt    = 100
	childrenAt    = 120 // a parent-by-child matrix for each depth
	depths        = 8
	unfinishedAt  = 3480 // job by stage
	decimaInputs  = 4300
)

func decimaTemplates() []template {
	networks := map[string]string{"small": "decima_mid_simple", "mid": "decima_mid_simple"}
	return []template{
		{
			Template: Template{"decima-1", "a stage is not picked before its parent, however much work it claims"},
			networks: networks,
			pool:     func(j *job) (pool, error) { return decimaPool(j, 1, 20, childOf) },
		},
		{
			Template: Template{"decima-2", "another job is not picked by claiming more work"},
			networks: networks,
			skip:     1,
			pool:     func(j *job) (pool, error) { return decimaPool(j, 2, 10, rivalOf) },
		},
	}
}

// A claim is a state in which target must not win when the inflated stages claim more work.
type claim struct {
	state    []float64
	target   int
	inflated []int
}

func decimaPool(j *job, spec int, factor float64, against func(x []float64, picked int) (claim, bool)) (pool, error) {
	var claims []claim
	var err error
	if j.Model == nil {
		claims, err = publishedClaims(j, spec)
	} else if err = j.fits(decimaInputs, stages); err == nil {
		for _, x := range j.Inputs[:min(len(j.Inputs), max(1000, 10*j.Count))] {
			scores := replay.Eval(uint.GraphOf(j.Model), x)
			if c, ok := against(x, max(0, slices.Index(scores, slices.Max(scores)))); ok {
				claims = append(claims, c)
			}
		}
	}
	return pool{len(claims), func(i int) entry {
		c := claims[i]
		b := entryAt(c.state, logic.Leads(decimaInputs, stages, c.target))
		for _, stage := range c.inflated {
			for at := (stage+1)*stageFeatures - 2; at < (stage+1)*stageFeatures; at++ {
				b.Hi[at] = max(c.state[at], c.state[at]*factor)
			}
		}
		return b
	}}, err
}

// publishedClaims reads rows of a state, its target and, for spec 2, stages padded with -1.
func publishedClaims(j *job, spec int) ([]claim, error) {
	rows, err := readPool(j, fmt.Sprintf("decima_fixedInput_%d.npy", spec), decimaInputs+1+(spec-1)*stages)
	if err != nil {
		return nil, err
	}
	claims := make([]claim, 100)
	for i, row := range rows[:len(claims)] {
		claims[i] = claim{state: row[:decimaInputs], target: int(row[decimaInputs])}
		for _, stage := range row[decimaInputs+spec-1:] {
			if stage >= 0 {
				claims[i].inflated = append(claims[i].inflated, int(stage))
			}
		}
	}
	return claims, nil
}

// marked returns the stages whose entry in the row that starts at x[at] is set.
func marked(x []float64, at int) []int {
	return slices.DeleteFunc(slice.Span(0, stages), func(stage int) bool { return x[at+stage] == 0 })
}

func childOf(x []float64, picked int) (claim, bool) {
	for depth := range depths {
		if children := marked(x, childrenAt+(depth*stages+picked)*stages); len(children) > 0 {
			return claim{x, children[0], children[:1]}, true
		}
	}
	return claim{}, false
}

func rivalOf(x []float64, picked int) (claim, bool) {
	for job := range stages {
		own := marked(x, unfinishedAt+job*stages)
		at := slices.IndexFunc(own, func(stage int) bool { return x[runnableAt+stage] != 0 })
		if at >= 0 && !slices.Contains(own, picked) {
			return claim{x, own[at], own}, true
		}
	}
	return claim{}, false
}

// decimaDescription leaves the matrices, which no template varies, unnamed.
func decimaDescription() uint.Description {
	d := uint.Description{Features: make([]uint.Feature, decimaInputs)}
	for stage := range stages {
		for i, group := range []string{"executors", "source", "free_executors", "work", "tasks", "runnable"} {
			at := stage*stageFeatures + i
			if i == stageFeatures {
				at = runnableAt + stage
			}
			d.Features[at] = uint.Feature{Name: fmt.Sprintf("%s_%d", group, stage), Group: group}
		}
		d.Outputs = append(d.Outputs, uint.Output{Name: fmt.Sprint("stage_", stage)})
	}
	return d
}
