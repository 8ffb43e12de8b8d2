package z3

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats/graphdef"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// published is one of the paper's networks, with its features and first sample.
type published struct {
	g              *graph.Graph
	lo, hi, sample []float64
	changed        string // the decision differs from the sample's
}

func parsed(t testing.TB, text string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func loadPublished(t testing.TB, name string) published {
	t.Helper()
	system := strings.TrimSuffix(name, "0")
	p, input, output := published{changed: "abs(y - 3.56857822) > 0.5"}, "input/Ob", "model/pi/add"
	if system == "pensieve" {
		p.changed, input, output = "argmax != 3", "actor/InputData/X", "actor/FullyConnected_4/BiasAdd"
	}
	network, err := graphdef.Read(testenv.Published(t, "sngroup-xmu/UINT/model_file", system, name+".pb"), input, output)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range testenv.Features(t) {
		if row["system"] == system {
			p.lo, p.hi = append(p.lo, parsed(t, row["lower"])), append(p.hi, parsed(t, row["upper"]))
			p.sample = append(p.sample, parsed(t, row["sample0"]))
		}
	}
	g := network.Graph.Real()
	if p.g = g; system == "pensieve" {
		p.g = model(func(b *graph.Builder, x graph.ID) graph.ID {
			zeros := func(n int) graph.ID { return b.Fill(n, 0) }
			return b.Inline(g, b.Concat(zeros(7), b.Slice(x, 0, 1), zeros(7), b.Slice(x, 1, 24), zeros(1), b.Slice(x, 24, 25), zeros(8)))
		}).graph(t, 25)
	}
	return p
}

// query moves the features that a reference row names: by its epsilon, or else over their ranges.
func (p published) query(t testing.TB, row map[string]string) *query.Query {
	q := random.BadWhen(p.g, p.changed)
	lo, hi := q.Regions[0].Lo, q.Regions[0].Hi
	copy(lo, p.sample)
	copy(hi, p.sample)
	for _, index := range strings.Fields(row["indices"]) {
		i := int(parsed(t, index))
		if lo[i], hi[i] = p.lo[i], p.hi[i]; row["epsilon"] != "" {
			reach := parsed(t, row["epsilon"]) * (p.hi[i] - p.lo[i])
			lo[i], hi[i] = p.sample[i]-reach, p.sample[i]+reach
		}
	}
	return q
}

var verdicts = map[string]engine.Status{"holds": engine.Unsat, "violated": engine.Sat}

func TestReferenceVerdictsAndMarginsAreMatched(t *testing.T) {
	needZ3(t)
	p, checked := loadPublished(t, "aurora0"), 0
	for _, row := range testenv.Rows(t, testenv.Reference("uint/adversarial_aurora.csv")) {
		if row["model"] != "aurora0" || row["sample"] != "0" || row["epsilon"] != "0.005" {
			continue
		}
		checked++
		q := p.query(t, row)
		answer, err := Engine{}.Decide(t.Context(), p.g, q)
		if err != nil || answer.Status != verdicts[row["verdict"]] {
			t.Errorf("%s: got %+v, %v; want %s", row["group"], answer, err, row["verdict"])
		}
		best, err := Engine{}.Minimize(t.Context(), p.g, q, engine.Goal{})
		if want := -parsed(t, row["max_violation"]); err != nil || math.Abs(best.Lower-want) > 1e-6 || math.Abs(best.Upper-want) > 1e-6 {
			t.Errorf("%s: the margin is %+v, %v; want %v", row["group"], best, err, want)
		}
	}
	if checked < 4 {
		t.Errorf("only %d rows were checked", checked)
	}
}

// BenchmarkBaseline runs the reference's Z3 queries, for at most 20 s each.
func BenchmarkBaseline(b *testing.B) {
	needZ3(b)
	for i, row := range testenv.Rows(b, testenv.Reference("uint/z3_baseline.csv")) {
		if row["model"] != "aurora0" && row["model"] != "pensieve" {
			continue
		}
		p := loadPublished(b, row["model"])
		q := p.query(b, row)
		for _, solver := range encodings {
			b.Run(fmt.Sprintf("plain=%v/%d-%s", solver.Plain, i, row["model"]), func(b *testing.B) {
				for b.Loop() {
					ctx, cancel := context.WithTimeout(b.Context(), 20*time.Second)
					answer, err := solver.Decide(ctx, p.g, q)
					cancel()
					if err != nil || answer.Reason != engine.Stopped && answer.Status != verdicts[row["exact_verdict"]] {
						b.Fatalf("got %+v, %v; want %s", answer, err, row["exact_verdict"])
					}
					b.ReportMetric(float64(answer.Nodes), "checks")
				}
			})
		}
	}
}
