package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/support/progress"
)

func dataCommand() command {
	return command{
		name:    "data",
		usage:   "list|fetch [PATTERN...]",
		summary: "list the papers' published files, or fetch them into the cache",
		run:     runData,
	}
}

func runData(ctx context.Context, call *invocation) error {
	words, err := call.parse(1, -1)
	if err != nil {
		return err
	}
	if words[0] != "list" && words[0] != "fetch" {
		return usagef("%q is neither list nor fetch", words[0])
	}
	files, err := datasets.Files(words[1:]...)
	if err != nil {
		return err
	}
	if words[0] == "list" {
		return listFiles(call.stdout, files)
	}
	return fetchFiles(ctx, call, files, len(words) == 1)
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
func fetchFiles(ctx context.Context, call *invocation, files []datasets.File, everything bool) error {
	leftOut := 0
	for _, f := range files {
		if everything && (f.Size == 0 || f.Availability() == datasets.Rebuild) {
			leftOut++
			continue
		}
		path, err := f.Fetch(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintln(call.stdout, path)
	}
	if leftOut > 0 {
		fmt.Fprintf(call.stderr, "Left out %d very large specifications; \"uintlab data fetch '*.vnnlib'\" brings them too.\n", leftOut)
	}
	return nil
}
