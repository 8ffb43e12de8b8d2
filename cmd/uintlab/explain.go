package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uintlab/uintlab/internal/support/card"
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
	run   func(question) (card.Result, error)
}

func explainers() map[string]explainer {
	return map[string]explainer{
		"radius":         {nil, explainBy(uint.Radius)},
		"importance":     {[]string{"by-group"}, explainBy(uint.Importance)},
		"anchor":         {[]string{"by-group"}, explainBy(uint.Anchor)},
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
		result, err := flags.explain(ctx, kind, given)
		if err != nil {
			return err
		}
		if *flags.json {
			return printJSON(cmd.OutOrStdout(), explainAnswer{args[0], *flags.sample, result.Summary().Answer})
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), card.Text(result))
		return err
	}
	return cmd
}

// An explainAnswer is the JSON form of an explanation, after what was asked.
type explainAnswer struct {
	Kind   string `json:"kind"`
	Sample int    `json:"sample"`
	card.Answer
}

// An unanswered explanation is one whose model could not be read within the limits. It has no bounds.
type unanswered struct{ *uint.Result }

func (u unanswered) Summary() card.Card {
	answer := u.Result.Summary().Answer
	answer.Verdict, answer.Bracket = "", &card.Bracket{}
	return card.Card{Headline: fmt.Sprintf("not finished: %s, before the model was read", u.Reason), Answer: answer}
}

func (f explainFlags) explain(ctx context.Context, kind explainer, given map[string]bool) (card.Result, error) {
	options, err := f.options(ctx)
	if err != nil {
		return nil, err
	}
	m, err := f.described.load(ctx, *f.model)
	if run, reason := unread(*f.model, m, err); reason != uint.Settled {
		return unanswered{&uint.Result{Run: run, Outcome: uint.Outcome{Reason: reason}}}, nil
	} else if err != nil {
		return nil, err
	}
	q, err := f.question(m, options, given)
	if err != nil {
		return nil, err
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
	q := question{model: m, x: m.Sample(*f.sample), features: commaList(*f.features), epsilon: *f.epsilon, options: options}
	if q.x == nil {
		return q, fmt.Errorf("%s has no sample %d: it has %d, counted from 0", q.model.Name, *f.sample, len(q.model.Samples))
	}
	if given["features"] && q.features == nil {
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

func explainCounterfactual(q question) (card.Result, error) {
	return uint.Counterfactual(q.model, q.x, uint.Decides(*q.target), q.withFeatures()...)
}

func explainSensitivity(q question) (card.Result, error) {
	return uint.Sensitivity(q.model, q.x, q.epsilon, q.withFeatures()...)
}

// explainBy is for the kinds that take nothing but options.
func explainBy[R card.Result](ask func(*uint.Model, []float64, ...uint.Option) (R, error)) func(question) (card.Result, error) {
	return func(q question) (card.Result, error) { return ask(q.model, q.x, q.withFeatures()...) }
}

func explainBoundary(q question) (card.Result, error) {
	if len(q.features) != 2 {
		return nil, usagef("a boundary needs two --features, as in --features 0,1")
	}
	if q.target != nil {
		q.options = append(q.options, uint.Decision(*q.target))
	}
	return uint.Boundary(q.model, q.x, q.features[0], q.features[1], q.options...)
}
