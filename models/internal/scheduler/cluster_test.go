package scheduler

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/models/internal/system"
)

func chain() *cluster {
	j := &job{}
	parent, child := &stage{job: j, seconds: 1, waiting: 20}, &stage{job: j, seconds: 3, waiting: 2}
	parent.children, child.parents, j.stages = []*stage{child}, []*stage{parent}, []*stage{parent, child}
	return &cluster{coming: []*job{j}}
}

func TestAChildWaitsForItsParent(t *testing.T) {
	c := chain()
	// One move, two waves of the parent's tasks, and one of the child's.
	if times := c.run(nil); len(times) != 1 || math.Abs(times[0]-5.2) > 1e-9 {
		t.Errorf("the job took %v", times)
	}
}

func TestStatesHaveThePublishedLayout(t *testing.T) {
	c := chain()
	c.advance()
	want := make([]float64, 4300)
	copy(want, []float64{0, -2, 0.75, 0.2, 0.1, 0, -2, 0.75, 0.06, 0.01})
	for _, k := range []int{100, 121, 3320, 3480, 3481, 3880, 3900, 3920} {
		want[k] = 1
	}
	if got := c.choice().encode(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestExecutorsAreAboutAsBusyAsStated(t *testing.T) {
	const jobs = 5000
	rng, work := system.Testing.Rand(0), 0.0
	for range jobs {
		work += newJob(rng, 0).work()
	}
	if load := work / jobs / meanArrival / executors; math.Abs(load-0.9) > 0.05 {
		t.Errorf("the load is %v", load)
	}
}
