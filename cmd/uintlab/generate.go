package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path"
	"strings"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func generateCommand() command {
	return command{
		name:    "generate",
		usage:   "[TEMPLATE|suite --out DIR] [--size SIZE | --model NAME] [--seed N] [--count N] [--entries N] [--free N] [--width W]",
		summary: "write benchmarks from NN4SysBench's templates, or its whole suite; alone, list the templates",
		run:     runGenerate,
	}
}

func runGenerate(ctx context.Context, call *invocation) error {
	r := datasets.Recipe{Context: ctx}
	out := call.flags.String("out", "", "the `folder` for onnx/, vnnlib/ and instances.csv")
	model := call.flags.String("model", "", "a model of the catalogue, or a file, in place of the published network")
	seed := call.flags.Uint64("seed", 2024, "the seed; the default gives the paper's cases")
	call.flags.StringVar(&r.Size, "size", "", "the published network: small (the default), mid, large or stand-in")
	call.flags.IntVar(&r.Count, "count", 10, "cases")
	call.flags.IntVar(&r.Entries, "entries", 1, "boxes in each case of index and cardinality")
	call.flags.IntVar(&r.Free, "free", 0, "the most inputs that vary in a box (default: the template's)")
	call.flags.Float64Var(&r.Width, "width", 1, "of each box, as a multiple of the template's")
	words, err := call.parse(0, 1)
	switch {
	case err != nil:
		return err
	case len(call.args) == 0:
		for _, t := range datasets.Templates() {
			fmt.Fprintf(call.stdout, "%-17s %s\n", t.Name, t.Statement)
		}
		return nil
	case len(words) == 0 || *out == "":
		return usagef("a template and --out are needed")
	case words[0] == "suite":
		return saveSuite(ctx, call, *out)
	case *seed < 1 || *seed > math.MaxUint32 || r.Count < 1 || r.Entries < 1 || !(r.Width > 0):
		return usagef("--seed, --count, --entries and --width must be positive, and the seed below 2^32")
	}
	r.Template, r.Seed = words[0], uint32(*seed)
	if err := chooseModel(&r, *model); err != nil {
		return err
	}
	g, err := datasets.Generate(r)
	if err == nil {
		err = g.Save(*out)
	}
	if err == nil {
		fmt.Fprintf(call.stdout, "%s: %v\n", *out, g)
	}
	return err
}

// chooseModel gives the recipe a model, and a shipped model's data with it.
func chooseModel(r *datasets.Recipe, name string) (err error) {
	if name == "" {
		return nil
	}
	if info, missing := os.Stat(name); missing == nil && !info.IsDir() || strings.Contains(name, ".") {
		r.Model, err = uint.Load(name)
		return err
	}
	if r.Model, err = models.Load(name); err != nil || r.Model.Origin != uint.Shipped {
		return err
	}
	data, err := models.Examples(name)
	r.Inputs, r.Targets = data.X, data.Y
	return err
}

func saveSuite(ctx context.Context, call *invocation, dir string) (err error) {
	call.flags.Visit(func(f *flag.Flag) {
		if f.Name != "out" {
			err = usagef("the suite is fixed, and takes no --%s", f.Name)
		}
	})
	if err != nil {
		return err
	}
	leftOut, err := datasets.SaveSuite(ctx, dir)
	if err != nil {
		return err
	}
	total := 0
	for _, b := range datasets.Suite() {
		total += len(b.Cases)
	}
	fmt.Fprintf(call.stdout, "%s: %d of %d cases\n", dir, total-len(leftOut), total)
	for _, c := range leftOut {
		why := "could not be fetched"
		if c.Availability == datasets.Unpublished {
			why = "needs " + path.Base(c.ONNX) + ", which its authors did not publish"
		}
		fmt.Fprintf(call.stdout, "left out: %s %s\n", path.Base(c.VNNLIB), why)
	}
	return nil
}
