package apitest

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab"
	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/lesson"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

// A use is a function with good arguments. Those of a variadic parameter are one slice, which may be left out.
type use []any

// toy is y = relu(a + g_1 - g_2), in the given number of its inputs.
func toy(inputs int) *uint.Model {
	b := graph.NewBuilder(inputs)
	g := uint.Must(b.Finish(b.Apply(graph.Func{Kind: graph.Relu}, b.Dense(b.Input(), []float64{1, 1, -1}[:inputs], []float64{0}))))
	features := []uint.Feature{{Name: "a", Max: 1}, {Name: "g_1", Group: "g", Max: 1}, {Name: "g_2", Group: "g", Step: 1, Max: 1}}
	samples := [][]float64{[]float64{0.5, 0.25, 0.25}[:inputs], []float64{1, 0, 0.5}[:inputs]}
	d := uint.Description{Name: "toy", Features: features[:inputs], Outputs: []uint.Output{{Name: "y"}}, Tolerance: 0.25, Samples: samples}
	return uint.Must(uint.ModelOfGraph(g, d, uint.UserFile, ""))
}

var (
	m, x      = toy(3), []float64{0.5, 0.25, 0.25}
	unit      = uint.Interval{Max: 1}
	keys      = []float64{0.25, 0.5}
	names     = []string{"a"}
	soon      = uint.TimeLimit(30 * time.Millisecond) // for the questions that a huge number makes hard
	condition = uint.Where("y < 1")
	property  = uint.Formula("a < 0.75", "y < 1")
	rows      = uint.Must(uint.NewData([]string{"a", "g_1", "g_2", "y"}, [][]float64{{0.5, 0.25, 0.25, 0.5}, {1, 0, 0.5, 2}}, uint.Label("y")))
	step      = uint.Step{Shift: []string{"g"}, Choose: map[string]uint.Interval{"g": unit}, Set: map[string]string{"a": "y / 2"}}
)

// questions are the calls that take options.
func questions(option uint.Option) []use {
	all := []use{
		{uint.Verify, m, property}, {uint.VerifyAll, m, []uint.Property{property}}, {uint.SMTLIB, m, property},
		{uint.SweepEpsilon, m, x, []float64{0.1}}, {uint.SweepPairs, m, x}, {uint.OutputRange, m, condition},
		{uint.Radius, m, x}, {uint.Importance, m, x}, {uint.Sensitivity, m, x, 0.1}, {uint.Anchor, m, x}, {uint.AnchorRanges, m, x},
		{uint.GreatestChange, m, uint.Robust{Epsilon: 0.1}}, {uint.GreatestChange, m, uint.Agrees(m)},
		{uint.Counterfactual, m, x, uint.Decides(1)}, {uint.Boundary, m, x, "a", "g_1"},
		{uint.Probability, m, uint.Formula("true", "a < 0.5")}, {uint.CountUnits, m, property, 2},
		{uint.FilterRates, m, condition, m.Samples, m.Samples}, {uint.WorstError[float64], toy(1), keys, keys},
		{uint.CertifiedAccuracy, m, rows, keys}, {uint.CertifiedRobustness, m, rows, keys}, {uint.Share, m, rows, property, keys},
		{uint.GlobalImportance, m, rows}, {uint.Envelope, m, rows, property},
	}
	for i := range all {
		all[i] = append(all[i], []uint.Option{soon, option})
	}
	return all
}

func makers(ctx context.Context) []use {
	weights, parts := map[string]float64{"y": 1}, []uint.Condition{condition}
	return []use{
		{uint.Perturbation, x, 0.1, names}, {uint.Missing, x, names}, {uint.Extreme, map[string]uint.Interval{"a": unit}, "y < 1"},
		{uint.Formula, "a < 1", "y < 1"}, {uint.Implies, condition, condition}, {uint.Spec, "absent.vnnlib", []*uint.Model{m}}, {uint.Agrees, m, []uint.Condition{condition}},
		{uint.All, []uint.Property{property}}, {uint.Always, condition, step, condition, 2}, {uint.Eventually, condition, step, condition, 2},
		{uint.Entries, []uint.Entry{{Lo: x, Hi: x, Range: unit}}}, {uint.ErrorBound[[]float64], m.Samples, [][]float64{{0}, {1}}, 0.5},
		{func(p uint.Monotone) uint.Property { return p }, uint.Monotone{Raise: "a"}},
		{func(p uint.TwoRuns) uint.Property { return p }, uint.TwoRuns{Vary: "a", Then: "first_y - second_y < 0.5"}},

		{uint.Where, "y < 1"}, {uint.Between, "a", 0.0, 0.5}, {uint.Near, x, 0.1, names}, {uint.Varying, x, "a", 0.0, 0.5},
		{uint.AtMost, weights, 1.0}, {uint.AtLeast, weights, 1.0},
		{uint.Decides, 1.0}, {uint.SameDecision, x}, {uint.And, parts}, {uint.Or, parts}, {uint.Not, condition},

		{uint.TimeLimit, time.Second}, {uint.Context, ctx}, {uint.Threads, 1}, {uint.Using, uint.Native}, {uint.Precision, 0.1},
		{uint.Tolerance, 0.1}, {uint.Clip}, {uint.Discrete}, {uint.ExactMargin}, {uint.NoMargin}, {uint.Features, names}, {uint.ByGroup},
		{uint.MaxEpsilon, 1.0}, {uint.OfOutput, "y"}, {uint.Distance, uint.L1MAD}, {uint.Frozen, names}, {uint.OnlyUp, names},
		{uint.OnlyDown, names}, {uint.Window, "a", 0.0, 0.5}, {uint.Decision, 1.0}, {uint.Threshold, 0.5}, {uint.Normal, "a", 0.5, 0.1},
		{uint.Histogram, "a", []float64{0, 1}, []float64{1}}, {uint.JointHistogram, m.Samples, 2},
		{uint.Options, []uint.Option{soon}}, {uint.RealArithmetic}, {uint.Unlimited}, {uint.Given, uint.Where("a <= 0.75")},
		{uint.SizedBy, "absent.vnnlib"}, {uint.Label, "y"}, {uint.Weight, "y"}, {uint.Columns, names}, {uint.MostRules, 1},
	}
}

// others has the remaining functions, and the methods that take arguments. Long work is given a context that has ended.
func others(ended context.Context) []use {
	aurora, pensieve, scheduler := uint.Must(models.Aurora()), uint.Must(models.Pensieve()), uint.Must(models.Scheduler())
	chart, series := viz.Chart{LogX: true}, []viz.Series{{X: keys, Y: keys}}
	envelope := uint.Must(uint.Envelope(m, rows, property))
	data := models.Data{X: m.Samples, Y: [][]float64{{0}, {0}}}
	return []use{
		{uintlab.Source}, {viz.Render, m}, {uint.Load, "absent.onnx"}, {uint.Dual, m}, {uint.Chain, m, step, 2}, {uint.IndexEntries[float64], keys, keys, 0.5},
		{(*uint.Model).EvalAll, m, m.Samples}, {(*uint.Model).Eval, m, x}, {(*uint.Model).Sample, m, 0}, {(*uint.Model).Select, m, names}, {uint.Info.Select, m.Info, names},
		{(*uint.Model).Describe, m, m.Description()}, {(*uint.Model).Description, m}, {(*uint.Model).String, m},
		{(*uint.Model).WithData, m, "absent.csv", names}, {(*uint.Model).SaveDescription, m, "toy.json"}, {(*uint.Model).WithRows, m, rows},
		{uint.ReadData, "trace.txt", []uint.Option{uint.Label("1")}}, {uint.NewData, []string{"a", "b", "c"}, m.Samples, []uint.Option{uint.Label("c")}},
		{(*uint.Data).Where, rows, "a > 0"}, {(*uint.Data).Sample, rows, 1, 0}, {(*uint.Data).Complete, rows, names}, {(*uint.Data).Column, rows, "a"},
		{(*uint.Data).Inputs, rows, m}, {(*uint.EnvelopeResult).Contains, envelope, x}, {(*uint.EnvelopeResult).SaveGuard, envelope, "guard.h"},
		{viz.Curves, []*uint.ShareResult{uint.Must(uint.CertifiedAccuracy(m, rows, keys))}},

		{viz.Lines, chart, series}, {viz.Scatter, chart, series}, {viz.Bars, chart, []string{"p", "q"}, series},
		{viz.NewTable, "title", names}, {(*viz.Table).Add, viz.NewTable("", "a").Add(1), []any{1}}, {viz.RanOn, 0, []*uint.Model{m}},
		{viz.Bare}, {viz.Width, 240.0}, {viz.Label, "tab:toy"},
		{viz.Show, m}, {viz.TableOf, m}, {viz.PlotOf, m}, {viz.Save, m, "toy.csv"}, {viz.Explore, m, x, "a", "g_1", []uint.Option{soon}},

		{models.Names}, {models.Load, "bloom"}, {models.Aurora}, {models.Pensieve}, {models.Index}, {models.RecursiveIndex},
		{models.Bloom}, {models.Cardinality}, {models.Scheduler}, {models.Examples, "bloom"}, {models.Save, m, "toy.onnx"},
		{models.Measure, toy(1)}, {models.Check, toy(1)}, {models.Claims, aurora}, {models.Stream, pensieve, "trace.txt"},
		{models.AuroraStep, aurora, unit, unit, unit}, {models.PensieveStep, pensieve, uint.Interval{Min: 1, Max: 2}},
		{models.Train, "aurora", models.Training{Hidden: []int{2}, Effort: 0.001, Context: ended}},
		{models.Repair, m, property, data, func([]float64) []float64 { return nil }, models.Retraining{Rounds: 1, Effort: 0.001}},

		{lesson.Tiny}, {lesson.Network}, {lesson.Intervals, keys}, {lesson.Linear, keys}, {lesson.Relu, -1.0, 1.0},
		{lesson.Jobs, scheduler, scheduler.Sample(0)}, {lesson.Check, "2.3", 1},

		{datasets.Suite}, {datasets.Templates}, {datasets.Files, []string{"UINT"}}, {datasets.Path, "absent"}, {datasets.Model, "absent"},
		{datasets.SaveSuite, ended, "suite"}, {datasets.File.Fetch, datasets.File{Name: "a/b/c"}, ended},
		{datasets.Generate, datasets.Recipe{Template: "index", Model: toy(1), Inputs: [][]float64{{0}, {1}}, Targets: [][]float64{{0}, {1}}, Count: 1}},
	}
}

// withMethods has a value of each type that has methods.
var withMethods = []any{
	uint.Model{}, uint.Info{}, uint.Condition{}, uint.Monotone{}, uint.TwoRuns{}, uint.Robust{}, uint.ChangeResult{}, uint.Bracket{}, uint.Interval{}, uint.Span{},
	uint.Trace{}, uint.Map{}, uint.Result{}, uint.Sweep{}, uint.RadiusResult{}, uint.ImportanceResult{}, uint.SensitivityResult{},
	uint.RangeResult{}, uint.AnchorResult{}, uint.AnchorRangesResult{}, uint.CounterfactualResult{}, uint.BoundaryResult{},
	uint.ProbabilityResult{}, uint.UnitsResult{}, uint.RatesResult{}, uint.WorstErrorResult{},
	uint.Data{}, uint.DataInfo{}, uint.ShareResult{}, uint.GlobalImportanceResult{}, uint.EnvelopeResult{}, uint.Feature{},
	uint.LeftOut{}, uint.Outcome{}, uint.Run{}, uint.Native, uint.L1, uint.UserFile, uint.Settled, uint.Argmax, uint.Safe, uint.Holds,
	viz.Table{}, viz.Figure{}, models.Card{}, models.Claim{}, models.Data{}, models.Repaired{},
	datasets.Case{}, datasets.File{}, datasets.Generated{},
}

func TestBadArgumentsNeverPanic(t *testing.T) {
	uses := everyUse(t)
	offline(t)
	uint.Must(0, os.WriteFile("trace.txt", []byte("0 1\n5 2\n"), 0o600))
	for _, u := range uses {
		t.Run(u.name(), func(t *testing.T) {
			for how, arguments := range u.spoilt() {
				_ = u.try(t, how, arguments)
			}
		})
	}
}

func TestNoQuestionIsAnsweredAboutNaNOrNoModel(t *testing.T) {
	for _, u := range questions(uint.TimeLimit(time.Minute)) {
		if err := u.try(t, u.name(), u.arguments()); err != nil {
			t.Errorf("%s refuses good arguments: %v", u.name(), err)
		}
		for how, arguments := range u.spoilt() {
			asksAboutNaN := strings.Contains(how, "NaN") && !strings.Contains(how, "Samples")
			if (asksAboutNaN || arguments[0].IsNil()) && u.try(t, how, arguments) == nil {
				t.Errorf("%s answers with %s", u.name(), how)
			}
		}
	}
}

func TestBadReceiversNeverPanic(t *testing.T) {
	own := ownMethods()
	offline(t)
	for _, v := range withMethods {
		pointer := copyOf(reflect.ValueOf(v)).Addr()
		for method := range pointer.Type().Methods() {
			// The API offers two of the engine's types as its own.
			name := strings.Replace(fmt.Sprintf("%T.%s", v, method.Name), "engine.", "uint.", 1)
			for _, bad := range spoilt(pointer) {
				if own[name] == "pointer method" || own[name] == "method" && !bad.value.IsNil() {
					u := use{method.Func.Interface(), bad.value.Interface()}
					_ = u.try(t, name+" of a receiver"+bad.how, u.arguments())
				}
			}
			delete(own, name)
		}
	}
	delete(own, "uint.Property.String")
	delete(own, "uint.AnyResult.String")
	for name := range own {
		t.Errorf("%s is not tried: add its type to withMethods", name)
	}
}

func TestEveryFunctionIsTriedWithBadArguments(t *testing.T) {
	tried := map[string]bool{"uint.Must": true} // which is meant to panic
	for _, u := range everyUse(t) {
		tried[u.name()] = true
	}
	for _, line := range publicAPI() {
		if name, rest, _ := strings.Cut(line, " "); strings.HasPrefix(rest, "func") && !tried[name] {
			t.Errorf("%s is not tried: add a use of it", name)
		}
	}
}

func everyUse(t *testing.T) []use {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	return slices.Concat(questions(uint.Option{}), makers(t.Context()), others(ended), keeping(t))
}

// ownMethods says of each method in the public API whether it is a "method" or a "pointer method".
func ownMethods() map[string]string {
	own, declaration := map[string]string{}, regexp.MustCompile(`^(\S+) ((?:pointer )?method) `)
	for _, line := range publicAPI() {
		if found := declaration.FindStringSubmatch(line); found != nil {
			own[found[1]] = found[2]
		}
	}
	return own
}

// offline moves to a new folder, with an empty mirror in place of the network, and drops what is printed.
func offline(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("UINTLAB_MIRROR", t.TempDir())
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	stdout := os.Stdout
	os.Stdout = uint.Must(os.Create("printed"))
	t.Cleanup(func() {
		_ = os.Stdout.Close()
		os.Stdout = stdout
	})
}

func (u use) name() string {
	return strings.TrimSuffix(path.Base(runtime.FuncForPC(reflect.ValueOf(u[0]).Pointer()).Name()), "[...]")
}

// arguments gives each its parameter's type, and fills in zero values for those left out.
func (u use) arguments() (all []reflect.Value) {
	for of := range reflect.TypeOf(u[0]).Ins() {
		v := reflect.New(of).Elem()
		if i := 1 + len(all); i < len(u) {
			v.Set(reflect.ValueOf(u[i]))
		}
		all = append(all, v)
	}
	return all
}

// spoilt yields the arguments with one thing wrong at a time.
func (u use) spoilt() iter.Seq2[string, []reflect.Value] {
	return func(yield func(string, []reflect.Value) bool) {
		for i, good := range u.arguments() {
			for _, bad := range spoilt(good) {
				arguments := u.arguments()
				if arguments[i] = bad.value; !yield(fmt.Sprint("argument ", i+1, bad.how), arguments) {
					return
				}
			}
		}
	}
}

// try fails the test if the call panics, even where that is caught and returned as an error.
// It then puts what the call made to use, since a property or an option is checked only then.
func (u use) try(t *testing.T, how string, arguments []reflect.Value) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s: panic: %v", how, cause)
		}
	}()
	function := reflect.ValueOf(u[0])
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	for _, result := range call(arguments) {
		if err, _ = result.Interface().(error); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s: %.300s", how, err)
		}
		for _, next := range usesOf(result.Interface()) {
			_ = next.try(t, how+", given to "+next.name(), next.arguments())
		}
	}
	return err
}

func usesOf(made any) []use {
	switch made := made.(type) {
	case uint.Property:
		return []use{{uint.Property.String, made}, {uint.Verify, m, made, []uint.Option{soon}}, {uint.CountUnits, m, made, 2, []uint.Option{soon}}}
	case uint.Condition:
		return []use{{uint.Implies, made, made}, {uint.Counterfactual, m, x, made, []uint.Option{soon}}}
	case uint.Option:
		return questions(made)
	case viz.Option:
		return []use{{viz.Save, m, "toy.svg", []viz.Option{made}}, {viz.Save, m, "toy.tex", []viz.Option{made}}}
	case *viz.Figure:
		return []use{{viz.Save, made, "figure.svg"}}
	}
	return nil
}
