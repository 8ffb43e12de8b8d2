package main

import (
	"context"
	"fmt"

	"github.com/uintlab/uintlab/uint"
)

func probabilityCommand() command {
	return command{
		name:    "probability",
		usage:   "MODEL SPEC [--timeout SECONDS] [--precision WIDTH] [--threads N] [--json]",
		summary: "bracket the share of a specification's box on which its output conditions are met",
		run:     runProbability,
	}
}

// A probabilityReport is the JSON form of a share.
type probabilityReport struct {
	Lower   float64 `json:"lower"`
	Upper   float64 `json:"upper"`
	Vacuous bool    `json:"vacuous,omitempty"`
	runReport
}

func runProbability(ctx context.Context, call *invocation) error {
	flags, ideal := addNativeFlags(call, 60), addIdealFlags(call)
	precision := call.flags.Float64("precision", 1e-4, "stop once the bracket is this `wide`")
	files, err := call.parse(2, 2)
	if err != nil {
		return err
	}
	if !(*precision > 0 && *precision <= 1) {
		return usagef("--precision is %v, and must be over 0 and at most 1", *precision)
	}
	ctx, cancel := flags.limit(ctx)
	defer cancel()
	options, err := flags.options(ctx)
	if err != nil {
		return err
	}
	r, err := measure(ctx, instance{model: files[0], spec: files[1]}, append(options, uint.Precision(*precision), ideal.option()))
	if err != nil {
		return err
	}
	// A specification states the bad case, so it is met where the property fails.
	share := r.Fails
	switch {
	case r.Verdict == uint.Vacuous:
		fmt.Fprintln(call.stderr, "Warning: no input is in the specification's region, so it has no share to measure.")
	case r.Reason != uint.Settled:
		fmt.Fprintf(call.stderr, "The bracket is wider than was asked for: %s.\n", r.Reason)
	}
	if *flags.json {
		return printJSON(call.stdout, probabilityReport{share.Lower, share.Upper, r.Verdict == uint.Vacuous, newRunReport(r.Run, r.Reason)})
	}
	_, err = fmt.Fprintf(call.stdout, "[%v, %v]\n", share.Lower, share.Upper)
	return err
}

func measure(ctx context.Context, in instance, options []uint.Option) (r *uint.ProbabilityResult, err error) {
	m, err := uint.Load(in.model, uint.Context(ctx))
	if err == nil {
		r, err = uint.Probability(m, uint.Spec(in.spec), options...)
	}
	if run, reason := unread(in.model, m, err); reason != uint.Settled {
		return &uint.ProbabilityResult{Run: run, Reason: reason, Fails: uint.Bracket{Upper: 1}}, nil
	}
	return r, err
}
