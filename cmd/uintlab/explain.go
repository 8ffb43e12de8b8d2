package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// A question is what the command line asks of an explanation.
type question struct {
	model    *uint.Model
	x        []float64
	features []string
	epsilon  float64
	target   *float64 // as Decides takes it; nil if none was given
	options  []uint.Option
}

// An explainer is one KIND, with the flags that only some kinds take.
type explainer struct {
	flags []string
	run   func(question) (fmt.Stringer, explainReport, error)
}

func explainers() map[string]explainer {
	return map[string]explainer{
		"radius":         {nil, explainRadius},
		"importance":     {[]string{"by-group"}, explainImportance},
		"anchor":         {[]string{"by-group"}, explainAnchor},
		"counterfactual": {[]string{"target"}, explainCounterfactual},
		"boundary":       {[]string{"target"}, explainBoundary},
		"sensitivity":    {[]string{"epsilon", "by-group"}, explainSensitivity},
	}
}

type explainFlags struct {
	solverFlags
	described                      *modelFlags
	model, features, target, given *string
	sample                         *int
	epsilon                        *float64
	switches, ideal                switches
}

func addExplainFlags(cmd *cobra.Command) explainFlags {
	f := cmd.Flags()
	return explainFlags{
		solverFlags: addSolverFlags(cmd, 60),
		described:   addModelFlags(cmd),
		ideal:       addIdealFlags(cmd),
		given:       f.String("given", "", "a `formula` of the features that every input of the explanation meets"),
		model:       f.String("model", "", "a `name` from the catalogue, such as uint/aurora0, or a file with its description beside it"),
		sample:      f.Int("sample", 0, "the model's sample to explain, from 0"),
		features:    f.String("features", "", "positions or `names`, separated by commas; all by default"),
		epsilon:     f.Float64("epsilon", 5e-5, "sensitivity: how far features move, as a share of their ranges"),
		target:      f.String("target", "", "counterfactual and boundary: a `class`, by its label or position, or a value of the output"),
		switches: switches{
			f.Bool("by-group", false, "importance, anchor and sensitivity: by groups of features"): uint.ByGroup(),
			f.Bool("clip", false, "keep perturbed features inside observed ranges too"):            uint.Clip(),
			f.Bool("discrete", false, "with --unlimited: keep to legal values all the same"):       uint.Discrete(),
		},
	}
}

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "explain KIND --model NAME --sample N [--features 0,3,6] [--epsilon E] [--target=Y] [--timeout SECONDS] [--json]",
		Short:     "explain a decision: radius, importance, anchor, counterfactual, boundary or sensitivity",
		Args:      argumentCount(1, 1),
		ValidArgs: slices.Sorted(maps.Keys(explainers())),
	}
	flags := addExplainFlags(cmd)
	_ = cmd.RegisterFlagCompletionFunc("model", completeWith(models.Names))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		given := map[string]bool{}
		cmd.Flags().Visit(func(f *pflag.Flag) { given[f.Name] = true })
		kind, err := chooseExplainer(args[0], given)
		if err != nil {
			return err
		}
		ctx, cancel := flags.limit(cmd.Context())
		defer cancel()
		result, report, err := flags.explain(ctx, kind, given)
		if err != nil {
			return err
		}
		if report.Kind, report.Sample = args[0], *flags.sample; *flags.json {
			return printJSON(cmd.OutOrStdout(), report)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), result)
		return err
	}
	return cmd
}

// explain returns the answer for reading and as JSON. If the model cannot be read within the limits, it has no bounds.
func (f explainFlags) explain(ctx context.Context, kind explainer, given map[string]bool) (any, explainReport, error) {
	options, err := f.options(ctx)
	if err != nil {
		return nil, explainReport{}, err
	}
	m, err := f.described.load(ctx, *f.model)
	if run, reason := unread(*f.model, m, err); reason != uint.Settled {
		return fmt.Sprintf("not finished: %s, before the model was read", reason), explainReport{runReport: newRunReport(run, reason)}, nil
	} else if err != nil {
		return nil, explainReport{}, err
	}
	q, err := f.question(m, options, given)
	if err != nil {
		return nil, explainReport{}, err
	}
	return kind.run(q)
}

func chooseExplainer(name string, given map[string]bool) (explainer, error) {
	kind, known := explainers()[name]
	switch {
	case !known:
		return kind, usagef("KIND is %q, and must be radius, importance, anchor, counterfactual, boundary or sensitivity", name)
	case !given["model"]:
		return kind, usagef("--model is missing")
	case name == "counterfactual" && !given["target"]:
		return kind, usagef("a counterfactual needs --target")
	}
	for _, special := range []string{"epsilon", "target", "by-group"} {
		if given[special] && !slices.Contains(kind.flags, special) {
			return kind, usagef("%s has no use for --%s", name, special)
		}
	}
	return kind, nil
}

func (f explainFlags) question(m *uint.Model, options []uint.Option, given map[string]bool) (question, error) {
	q := question{model: m, epsilon: *f.epsilon, options: options}
	if q.x = q.model.Sample(*f.sample); q.x == nil {
		return q, fmt.Errorf("%s has no sample %d: it has %d, counted from 0", q.model.Name, *f.sample, len(q.model.Samples))
	}
	if q.features = commaList(*f.features); given["features"] && q.features == nil {
		return q, usagef("--features is empty")
	}
	if given["given"] {
		q.options = append(q.options, uint.Given(uint.Where(*f.given)))
	}
	q.options = append(q.options, f.switches.option(), f.ideal.option())
	if !given["target"] {
		return q, nil
	}
	target, err := strconv.ParseFloat(*f.target, 64)
	if class := slices.Index(m.Classes, *f.target); err != nil && class < 0 {
		return q, usagef("--target is %q, which is no number, and no class of %s", *f.target, m.Name)
	} else if err != nil {
		target = float64(class)
	}
	q.target = &target
	return q, nil
}

func (q question) withFeatures() []uint.Option {
	return append(q.options, uint.Features(q.features...))
}

// An explainReport is the JSON form of an explanation.
type explainReport struct {
	Kind   string `json:"kind"`
	Sample int    `json:"sample"`
	bracketReport
	Input      []float64      `json:"input,omitempty"`
	Output     []float64      `json:"output,omitempty"`
	Decision   string         `json:"decision,omitempty"`
	Anchor     []int          `json:"anchor,omitempty"`
	Importance []attackReport `json:"importance,omitempty"`
	runReport
}

// A bracketReport has null for an end that is not finite.
type bracketReport struct {
	Lower *float64 `json:"lower"`
	Upper *float64 `json:"upper"`
}

type attackReport struct {
	Name    string `json:"name"`
	Indices []int  `json:"indices"`
	Rank    int    `json:"rank"`
	bracketReport
	Reason string `json:"reason,omitempty"`
}

func newBracketReport(b uint.Bracket) bracketReport {
	finite := func(v float64) *float64 {
		if math.IsInf(v, 0) {
			return nil
		}
		return &v
	}
	return bracketReport{finite(b.Lower), finite(b.Upper)}
}

func newExplainReport(run uint.Run, b uint.Bracket, reason uint.Reason, witness *uint.Point) explainReport {
	report := explainReport{bracketReport: newBracketReport(b), runReport: newRunReport(run, reason)}
	if witness != nil {
		report.Input, report.Output, report.Decision = witness.Input, witness.Output, witness.Decision
	}
	return report
}

func explainRadius(q question) (fmt.Stringer, explainReport, error) {
	r, err := uint.Radius(q.model, q.x, q.withFeatures()...)
	if err != nil {
		return nil, explainReport{}, err
	}
	return r, newExplainReport(r.Run, r.Epsilon, r.Reason, r.Witness), nil
}

func explainImportance(q question) (fmt.Stringer, explainReport, error) {
	r, err := uint.Importance(q.model, q.x, q.withFeatures()...)
	if err != nil {
		return nil, explainReport{}, err
	}
	report := newExplainReport(r.Run, r.Together.Epsilon, r.Together.Reason, r.Together.Witness)
	for i, a := range r.Ranking {
		report.Importance = append(report.Importance, attackReport{a.Name, a.Indices, i + 1, newBracketReport(a.Epsilon), unlessSettled(a.Reason)})
	}
	slices.SortStableFunc(report.Importance, func(a, b attackReport) int { return a.Indices[0] - b.Indices[0] })
	return r, report, nil
}

func explainAnchor(q question) (fmt.Stringer, explainReport, error) {
	r, err := uint.Anchor(q.model, q.x, q.withFeatures()...)
	if err != nil {
		return nil, explainReport{}, err
	}
	report := newExplainReport(r.Run, r.Size, r.Reason, nil)
	for _, pin := range r.Pins {
		report.Anchor = append(report.Anchor, pin.Indices...)
	}
	return r, report, nil
}

func explainCounterfactual(q question) (fmt.Stringer, explainReport, error) {
	r, err := uint.Counterfactual(q.model, q.x, uint.Decides(*q.target), q.withFeatures()...)
	if err != nil {
		return nil, explainReport{}, err
	}
	return r, newExplainReport(r.Run, r.Distance, r.Reason, r.Witness), nil
}

func explainBoundary(q question) (fmt.Stringer, explainReport, error) {
	if len(q.features) != 2 {
		return nil, explainReport{}, usagef("a boundary needs two --features, as in --features 0,1")
	}
	if q.target != nil {
		q.options = append(q.options, uint.Decision(*q.target))
	}
	r, err := uint.Boundary(q.model, q.x, q.features[0], q.features[1], q.options...)
	if err != nil {
		return nil, explainReport{}, err
	}
	return r, newExplainReport(r.Run, r.Share, r.Reason, nil), nil
}

func explainSensitivity(q question) (fmt.Stringer, explainReport, error) {
	r, err := uint.Sensitivity(q.model, q.x, q.epsilon, q.withFeatures()...)
	if err != nil {
		return nil, explainReport{}, err
	}
	change := uint.Bracket{Lower: r.Together.Least.Lower, Upper: r.Together.Greatest.Upper}
	return r, newExplainReport(r.Run, change, r.Together.Reason, nil), nil
}
