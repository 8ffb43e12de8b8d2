package main

import (
	"fmt"
	"path"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "generate [TEMPLATE|suite --out DIR] [--size SIZE | --model NAME] [--seed N] [--count N] [--entries N] [--free N] [--width W]",
		Short:             "write benchmarks from NN4SysBench's templates, or its whole suite; alone, list the templates",
		Args:              argumentCount(0, 1),
		ValidArgsFunction: completeWith(templateNames),
	}
	var r datasets.Recipe
	out := cmd.Flags().String("out", "", "the `folder` for onnx/, vnnlib/ and instances.csv")
	model := cmd.Flags().String("model", "", "a model of the catalogue, or a file, in place of the published network")
	cmd.Flags().Uint32Var(&r.Seed, "seed", 2024, "the seed; the default gives the paper's cases")
	cmd.Flags().StringVar(&r.Size, "size", "", "the published network: small (the default), mid, large or stand-in")
	cmd.Flags().IntVar(&r.Count, "count", 10, "cases")
	cmd.Flags().IntVar(&r.Entries, "entries", 1, "boxes in each case of index and cardinality")
	cmd.Flags().IntVar(&r.Free, "free", 0, "the most inputs that vary in a box (default: the template's)")
	cmd.Flags().Float64Var(&r.Width, "width", 1, "of each box, as a multiple of the template's")
	_ = cmd.RegisterFlagCompletionFunc("model", completeWith(models.Names))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 && cmd.Flags().NFlag() == 0:
			for _, t := range datasets.Templates() {
				fmt.Fprintf(cmd.OutOrStdout(), "%-17s %s\n", t.Name, t.Statement)
			}
			return nil
		case len(args) == 0 || *out == "":
			return usagef("a template and --out are needed")
		case args[0] == "suite":
			return saveSuite(cmd, *out)
		case r.Seed < 1 || r.Count < 1 || r.Entries < 1 || !(r.Width > 0):
			return usagef("--seed, --count, --entries and --width must be positive")
		}
		r.Template, r.Context = args[0], cmd.Context()
		if err := chooseModel(&r, *model); err != nil {
			return err
		}
		g, err := datasets.Generate(r)
		if err == nil {
			err = g.Save(*out)
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %v\n", *out, g)
		}
		return err
	}
	return cmd
}

func templateNames() []string {
	return append([]string{"suite"}, slice.Map(datasets.Templates(), func(t datasets.Template) string { return t.Name })...)
}

// chooseModel gives the recipe a model, and a shipped model's data with it.
func chooseModel(r *datasets.Recipe, name string) (err error) {
	if name == "" {
		return nil
	}
	if isPath(name) {
		r.Model, err = uint.Load(name)
		return err
	}
	r.Model, err = models.Load(name)
	if err != nil || r.Model.Origin != uint.Shipped {
		return err
	}
	data, err := models.Examples(name)
	r.Inputs, r.Targets = data.X, data.Y
	return err
}

func saveSuite(cmd *cobra.Command, dir string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "out" {
			err = usagef("the suite is fixed, and takes no --%s", f.Name)
		}
	})
	if err != nil {
		return err
	}
	leftOut, err := datasets.SaveSuite(cmd.Context(), dir)
	if err != nil {
		return err
	}
	total := 0
	for _, b := range datasets.Suite() {
		total += len(b.Cases)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %d of %d cases\n", dir, total-len(leftOut), total)
	for _, c := range leftOut {
		why := "could not be fetched"
		if c.Availability == datasets.Unpublished {
			why = "needs " + path.Base(c.ONNX) + ", which its authors did not publish"
		}
		fmt.Fprintf(cmd.OutOrStdout(), "left out: %s %s\n", path.Base(c.VNNLIB), why)
	}
	return nil
}
