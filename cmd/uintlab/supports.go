package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
)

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
		{"multiple-network-theories", "which networks may be declared together", []string{"SNET", "MENET", "MINET"}},
		{"multiple-node-comparison-theories", "which variables may be compared", []string{"SNC", "MNC"}},
		{"arithmetic-complexity-theories", "which terms may be written", []string{"BND", "OUTC", "LIN"}},
		{"optimised-disjunctive-reasoning", "whether it pays to leave disjunctions in one query", []string{"true"}},
		{"serialise-assignments", "whether counterexamples can be written as ONNX tensors", []string{"false"}},
	}
}

func supportsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "supports --CAPABILITY",
		Short: "say which parts of ONNX and VNN-LIB 2.0 verify takes",
		Args:  argumentCount(0, 0),
	}
	var asked []capability
	for _, c := range capabilities() {
		cmd.Flags().BoolFunc(c.flag, c.meaning, func(string) error {
			asked = append(asked, c)
			return nil
		})
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(asked) != 1 {
			return usagef("name one of the capabilities that --help lists")
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.Join(asked[0].answer, "\n"))
		return err
	}
	return cmd
}
