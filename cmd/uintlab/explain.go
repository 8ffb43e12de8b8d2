package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// kindFlags has each KIND, with the flags that it takes and some other kinds do not.
var kindFlags = map[string][]string{
	"radius":         nil,
	"importance":     {"by-group"},
	"anchor":         {"by-group"},
	"counterfactual": {"target"},
	"boundary":       {"target"},
	"sensitivity":    {"epsilon", "by-group"},
}

type explainFlags struct {
	solverFlags
	described                      *modelFlags
	model, features, target, given *string
	sample                         *int
	epsilon                        *float64
	switches                       switches
}

func addExplainFlags(cmd *cobra.Command) explainFlags {
	f := cmd.Flags()
	return explainFlags{
		solverFlags: addSolverFlags(cmd, 60),
		described:   addModelFlags(cmd),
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
		ValidArgs: slices.Sorted(maps.Keys(kindFlags)),
	}
	flags := addExplainFlags(cmd)
	_ = cmd.RegisterFlagCompletionFunc("model", completeWith(models.Names))
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		if err := checkKind(args[0], cmd.Flags().Changed); err != nil {
			return err
		}
		result, err := flags.explain(cmd, args[0], options)
		if err != nil {
			return err
		}
		if *flags.json {
			return printJSON(cmd.OutOrStdout(), explainAnswer{args[0], *flags.sample, result.Summary().Answer})
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), card.Text(result))
		return err
	})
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

func checkKind(kind string, given func(flag string) bool) error {
	takes, known := kindFlags[kind]
	switch {
	case !known:
		return usagef("KIND is %q, and must be radius, importance, anchor, counterfactual, boundary or sensitivity", kind)
	case !given("model"):
		return usagef("--model is missing")
	case kind == "counterfactual" && !given("target"):
		return usagef("a counterfactual needs --target")
	}
	for _, special := range []string{"epsilon", "target", "by-group"} {
		if given(special) && !slices.Contains(takes, special) {
			return usagef("%s has no use for --%s", kind, special)
		}
	}
	return nil
}

func (f explainFlags) explain(cmd *cobra.Command, kind string, options []uint.Option) (card.Result, error) {
	m, err := f.described.load(cmd, *f.model)
	if r := unread(*f.model, m, err); r != nil {
		return unanswered{r}, nil
	} else if err != nil {
		return nil, err
	}
	given := cmd.Flags().Changed
	x, features := m.Sample(*f.sample), commaList(*f.features)
	target, isTarget := parseTarget(m, *f.target)
	switch {
	case x == nil:
		return nil, fmt.Errorf("%s has no sample %d: it has %d, counted from 0", m.Name, *f.sample, len(m.Samples))
	case given("features") && features == nil:
		return nil, usagef("--features is empty")
	case given("target") && !isTarget:
		return nil, usagef("--target is %q, which is no number, and no class of %s", *f.target, m.Name)
	case kind == "boundary" && len(features) != 2:
		return nil, usagef("a boundary needs two --features, as in --features 0,1")
	}
	if given("given") {
		options = append(options, uint.Given(uint.Where(*f.given)))
	}
	options = append(options, f.switches.option())
	if kind == "boundary" {
		if given("target") {
			options = append(options, uint.Decision(target))
		}
		return uint.Boundary(m, x, features[0], features[1], options...)
	}
	options = append(options, uint.Features(features...))
	switch kind {
	case "radius":
		return uint.Radius(m, x, options...)
	case "importance":
		return uint.Importance(m, x, options...)
	case "anchor":
		return uint.Anchor(m, x, options...)
	case "counterfactual":
		return uint.Counterfactual(m, x, uint.Decides(target), options...)
	}
	return uint.Sensitivity(m, x, *f.epsilon, options...)
}

// parseTarget reads a number, or else the label of a class, which gives its position.
func parseTarget(m *uint.Model, text string) (target float64, ok bool) {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number, true
	}
	class := slices.Index(m.Classes, text)
	return float64(class), class >= 0
}
