package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval MODEL --data FILE [--output NAME]",
		Short: "run a model on each row of the data, and write its outputs and decisions as CSV",
		Args:  argumentCount(1, 1),
	}
	described := addModelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if described.data == "" {
			return usagef("--data is missing")
		}
		m, err := described.load(cmd, args[0])
		if err != nil {
			return err
		}
		points, err := m.EvalAll(m.Samples, uint.Context(cmd.Context()))
		if err != nil {
			return err
		}
		return writePoints(cmd.OutOrStdout(), m, points)
	}
	return cmd
}

// writePoints keeps the rows in step with the data's, so a row that was left out is an empty one.
func writePoints(w io.Writer, m *uint.Model, points []uint.Point) error {
	out, gaps := csv.NewWriter(w), m.LeftOut.Rows
	_ = out.Write(append(outputHeadings(m), "decision")) // Error reports a failure
	for row := range len(points) + len(gaps) {
		cells := make([]string, len(m.Outputs)+1)
		if len(gaps) > 0 && gaps[0] == row {
			gaps = gaps[1:]
		} else {
			for _, t := range m.OutputTensors {
				for _, j := range t.Indices {
					cells[j] = formatValue(points[0].Output[j], t.Type)
				}
			}
			cells[len(m.Outputs)], points = decisionCell(m, points[0]), points[1:]
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

// outputHeadings names an output after its tensor, if there are several and it has no name of its own.
func outputHeadings(m *uint.Model) (headings []string) {
	for _, t := range m.OutputTensors {
		for k, j := range t.Indices {
			name := m.Outputs[j].Name
			if len(m.OutputTensors) > 1 && name == fmt.Sprint("y", j) {
				name = t.Name
				if len(t.Indices) > 1 || name == "decision" {
					name = fmt.Sprintf("%s[%d]", name, k)
				}
			}
			headings = append(headings, words.InertCell(name))
		}
	}
	return headings
}

// formatValue gives the fewest digits that stand for v in its type.
func formatValue(v float64, elementType string) string {
	switch {
	case elementType == "float32" && float64(float32(v)) == v:
		return strconv.FormatFloat(v, 'g', -1, 32)
	case strings.HasPrefix(elementType, "float"):
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// decisionCell is a label or a class's name, else its position. It is empty if there is no class.
func decisionCell(m *uint.Model, p uint.Point) string {
	class := slices.Index(m.Classes, p.Decision)
	unnamed := slices.IndexFunc(m.Outputs, func(o uint.Output) bool { return o.Name == p.Decision })
	switch {
	case class < 0 || slices.ContainsFunc(p.Output, math.IsNaN):
		return ""
	case m.Rule == uint.AboveThreshold || p.Decision == fmt.Sprint("y", unnamed):
		return strconv.Itoa(class)
	}
	return words.InertCell(p.Decision)
}
