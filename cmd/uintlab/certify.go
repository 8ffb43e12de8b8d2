package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
)

func certifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "certify MODEL --data FILE --label COLUMN --epsilon E,E,... [--features LIST] [--timeout SECONDS] [--json]",
		Short: "bracket the share of labelled rows that are decided rightly however their features move by each epsilon",
		Args:  argumentCount(1, 1),
	}
	flags, described := addSolverFlags(cmd, 60), addModelFlags(cmd)
	label := cmd.Flags().String("label", "", "the `column` of the right answers; for NumPy files, an array or a .npy file")
	weight := cmd.Flags().String("weight", "", "the `column` that says how much each row counts")
	given := cmd.Flags().String("epsilon", "", "how far the features move, as `shares` of their ranges, separated by commas")
	features := cmd.Flags().String("features", "", "the `names` of the features that move, separated by commas; by default all")
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		for _, flag := range [][2]string{{"data", described.data}, {"label", *label}, {"epsilon", *given}} {
			if flag[1] == "" {
				return usagef("--%s is missing", flag[0])
			}
		}
		epsilons, err := epsilonList(*given)
		if err != nil {
			return err
		}
		started := time.Now()
		var d *uint.Data
		m, err := described.withoutData(cmd.Context(), args[0])
		if err == nil {
			d, err = uint.ReadData(described.data, uint.Context(cmd.Context()), uint.Label(*label), uint.Weight(*weight), uint.Columns(commaList(described.columns)...))
		}
		var r *uint.ShareResult
		if stopped := unread(args[0], m, err); stopped != nil {
			r, err = uncertified(stopped, described.data, epsilons), nil
		} else if err == nil {
			r, err = uint.CertifiedAccuracy(m, d, epsilons, append(options, uint.Features(commaList(*features)...))...)
		}
		if err != nil {
			return err
		}
		if r.Elapsed = time.Since(started); !*flags.json {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), r)
			return err
		} else if len(r.Data.LeftOut) > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "Left out of the data: %s.\n", strings.Join(r.Data.LeftOut, "; "))
		}
		return printJSON(cmd.OutOrStdout(), r.Summary().Answer)
	})
	return cmd
}

func epsilonList(text string) (epsilons []float64, _ error) {
	for _, item := range commaList(text) {
		v, err := strconv.ParseFloat(item, 64)
		if err != nil || !decimal.Finite(v) || v < 0 {
			return nil, usagef("--epsilon has %q, and each must be a number, zero or more", item)
		}
		epsilons = append(epsilons, v)
	}
	return epsilons, nil
}

// uncertified is what is known if the files were not read in time.
func uncertified(stopped *uint.Result, data string, epsilons []float64) *uint.ShareResult {
	r := &uint.ShareResult{Run: stopped.Run, Reason: stopped.Reason, Data: uint.DataInfo{Name: data}, Measure: "certified accuracy", Statement: "the decision is the label"}
	for _, epsilon := range epsilons {
		r.Curve = append(r.Curve, uint.RowsShare{Epsilon: epsilon, Share: uint.Bracket{Upper: 1}})
	}
	return r
}
