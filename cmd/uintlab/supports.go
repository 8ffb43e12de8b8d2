package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
)

func supportsCommand() command {
	return command{
		name:    "supports",
		usage:   "--CAPABILITY",
		summary: "say which parts of ONNX and VNN-LIB 2.0 verify takes",
		run:     runSupports,
	}
}

// A capability is one of the questions that VNN-LIB 2.0 asks of a verifier.
type capability struct {
	flag, meaning string
	answer        []string
}

func capabilities() []capability {
	return []capability{
		{"onnx-opset-versions", "the least and the greatest opset", []string{strconv.Itoa(onnx.FirstOpset), strconv.Itoa(onnx.LastOpset)}},
		{"onnx-element-types", "the types for which a proof is sound", vnnlib.Types()},
		{"onnx-operators", "the operators", onnx.Operators()},
		{"vnnlib-versions", "the least and the greatest version", []string{"1.0", "2.0"}},
		{"hidden-node-theories", "whether hidden nodes may be declared", []string{"NH"}},
		{"multiple-input-output-theories", "how many inputs and outputs a network may have", []string{"SIO", "MIO"}},
		{"multiple-network-theories", "which networks may be declared together", []string{"SNET", "MENET"}},
		{"multiple-node-comparison-theories", "which variables may be compared", []string{"SNC", "MNC"}},
		{"arithmetic-complexity-theories", "which terms may be written", []string{"BND", "OUTC", "LIN"}},
		{"optimised-disjunctive-reasoning", "whether it pays to leave disjunctions in one query", []string{"true"}},
		{"serialise-assignments", "whether counterexamples can be written as ONNX tensors", []string{"false"}},
	}
}

func runSupports(_ context.Context, call *invocation) error {
	var asked []capability
	for _, c := range capabilities() {
		call.flags.BoolFunc(c.flag, c.meaning, func(string) error {
			asked = append(asked, c)
			return nil
		})
	}
	if _, err := call.parse(0, 0); err != nil {
		return err
	}
	if len(asked) != 1 {
		return usagef("name one of the capabilities that --help lists")
	}
	_, err := fmt.Fprintln(call.stdout, strings.Join(asked[0].answer, "\n"))
	return err
}
