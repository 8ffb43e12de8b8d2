package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/models"
)

func trainCommand() command {
	return command{
		name:    "train",
		usage:   "NAME --out FILE.onnx [--seed N]",
		summary: "train a shipped model again, and write it as ONNX",
		run:     runTrain,
	}
}

func runTrain(ctx context.Context, call *invocation) error {
	t := models.Training{Context: ctx, Log: call.stderr}
	out := call.flags.String("out", "", "the ONNX `file` to write")
	describe := call.flags.Bool("describe", false, "also write FILE.json, from which uint.Load reads the names, ranges and samples")
	call.flags.IntVar(&t.Seed, "seed", 0, "the seed of the first weights and of the episodes; the shipped models have 0")
	call.flags.Float64Var(&t.Effort, "effort", 1, "a `multiple` of the usual steps and episodes, up to 20")
	call.flags.Func("hidden", "the `sizes` of the hidden layers, such as 64,32", func(list string) (err error) {
		t.Hidden, err = parseSizes(list)
		return err
	})
	call.flags.Func("trace", "a `file` of seconds and Mbit/s for pensieve to learn on; may be repeated", func(path string) error {
		t.Traces = append(t.Traces, path)
		return nil
	})
	words, err := call.parse(1, 1)
	if err != nil {
		return err
	}
	if err := checkDestination(*out); err != nil {
		return err
	}
	m, err := models.Train(words[0], t)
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
		fmt.Fprintln(call.stdout, card)
	}
	return err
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
