package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/models"
)

func trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "train NAME --out FILE.onnx [--seed N]",
		Short:             "train a shipped model again, and write it as ONNX",
		Args:              argumentCount(1, 1),
		ValidArgsFunction: completeWith(shippedNames),
	}
	var t models.Training
	out := cmd.Flags().String("out", "", "the ONNX `file` to write")
	describe := cmd.Flags().Bool("describe", false, "also write FILE.json, from which uint.Load reads the names, ranges and samples")
	cmd.Flags().IntVar(&t.Seed, "seed", 0, "the seed of the first weights and of the episodes; the shipped models have 0")
	cmd.Flags().Float64Var(&t.Effort, "effort", 1, "a `multiple` of the usual steps and episodes, up to 20")
	cmd.Flags().Func("hidden", "the `sizes` of the hidden layers, such as 64,32", func(list string) (err error) {
		t.Hidden, err = parseSizes(list)
		return err
	})
	cmd.Flags().StringArrayVar(&t.Traces, "trace", nil, "a `file` of seconds and Mbit/s for pensieve to learn on; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkDestination(*out); err != nil {
			return err
		}
		t.Context, t.Log = cmd.Context(), cmd.ErrOrStderr()
		m, err := models.Train(args[0], t)
		if err == nil {
			err = models.Save(m, *out)
		}
		if err == nil && *describe {
			err = m.SaveDescription(strings.TrimSuffix(*out, filepath.Ext(*out)) + ".json")
		}
		if err != nil {
			return err
		}
		card, err := models.Measure(m)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), card)
		}
		return err
	}
	return cmd
}

// shippedNames leaves out the published models, whose names start with their source and a slash.
func shippedNames() []string {
	return slices.DeleteFunc(models.Names(), func(name string) bool { return strings.Contains(name, "/") })
}

func parseSizes(list string) (sizes []int, err error) {
	for word := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return nil, errors.New("expected whole numbers with commas between them")
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

// checkDestination finds the usual mistakes before the training, not after it.
func checkDestination(path string) error {
	if path == "" {
		return usagef("--out is missing")
	}
	if !strings.EqualFold(filepath.Ext(path), ".onnx") {
		return usagef("--out must end in .onnx")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s: this is a folder; --out names a file", path)
	}
	return nil
}
