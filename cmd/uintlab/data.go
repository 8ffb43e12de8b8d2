package main

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/support/progress"
)

func dataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "data list|fetch [PATTERN...]",
		Short:     "list the published files of the papers, VNN-COMP and diffRL, or fetch them into the cache",
		Args:      argumentCount(1, math.MaxInt),
		ValidArgs: []string{"list", "fetch"},
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] != "list" && args[0] != "fetch" {
			return usagef("%q is neither list nor fetch", args[0])
		}
		files, err := datasets.Files(args[1:]...)
		if err != nil {
			return err
		}
		if args[0] == "list" {
			return listFiles(cmd.OutOrStdout(), files)
		}
		return fetchFiles(cmd, files, len(args) == 1)
	}
	return cmd
}

func listFiles(out io.Writer, files []datasets.File) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range files {
		size := "?"
		if f.Size > 0 {
			size = progress.Bytes(f.Size)
		}
		fmt.Fprintf(table, "%s\t%8s\t%s\n", f.Availability(), size, f.Name)
	}
	return table.Flush()
}

// fetchFiles prints the path of each file. Unless they are asked for by name, it
// leaves out the very large specifications: those that are rebuilt on first use,
// and those with no recorded size.
func fetchFiles(cmd *cobra.Command, files []datasets.File, everything bool) error {
	leftOut := 0
	for _, f := range files {
		if everything && (f.Size == 0 || f.Availability() == datasets.Rebuild) {
			leftOut++
			continue
		}
		path, err := f.Fetch(cmd.Context())
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), path)
	}
	if leftOut > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Left out %d very large specifications; \"uintlab data fetch '*.vnnlib'\" brings them too.\n", leftOut)
	}
	return nil
}
