package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/datasets"
)

// An entry is a row of a list, by column.
type entry map[string]string

// number is zero for a blank cell.
func (e entry) number(column string) float64 {
	v, _ := strconv.ParseFloat(e[column], 64)
	return v
}

func (s *session) readEntries(name string) ([]entry, error) {
	data, err := os.ReadFile(filepath.Join(s.data, name))
	if err != nil {
		return nil, fmt.Errorf("%w; run this from the top of the checkout", err)
	}
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(records) < 2 {
		return nil, fmt.Errorf("%s has no rows", name)
	}
	entries := make([]entry, len(records)-1)
	for i, record := range records[1:] {
		entries[i] = entry{}
		for column, heading := range records[0] {
			entries[i][heading] = record[column]
		}
	}
	return entries, nil
}

func where(entries []entry, column string, values ...string) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !slices.Contains(values, e[column]) })
}

// thinned keeps every nth item.
func thinned[T any](items []T, n int) (kept []T) {
	for i := 0; i < len(items); i += n {
		kept = append(kept, items[i])
	}
	return kept
}

// instances fetches the files of entries.
func instances(ctx context.Context, entries []entry) ([]instance, error) {
	if len(entries) == 0 {
		return nil, errors.New("the lists lack the instances")
	}
	list := make([]instance, len(entries))
	for i, e := range entries {
		model, err := fetch(ctx, e["onnx"])
		if err != nil {
			return nil, err
		}
		spec, err := fetch(ctx, e["vnnlib"])
		if err != nil {
			return nil, err
		}
		list[i] = instance{model, spec, e["expected"]}
	}
	return list, nil
}

func fetch(ctx context.Context, name string) (string, error) {
	published, err := datasets.Files(name)
	if err != nil {
		return "", err
	}
	return published[0].Fetch(ctx)
}

// named returns an instance of VNN-COMP 2024's nn4sys.
func (s *session) named(ctx context.Context, model, spec string) (instance, error) {
	const folder = "vnncomp2024_benchmarks/benchmarks/nn4sys_2023/"
	list, err := instances(ctx, where(where(s.competition, "onnx", folder+"onnx/"+model+".onnx.gz"), "vnnlib", folder+"vnnlib/"+spec+".vnnlib.gz"))
	if err != nil {
		return instance{}, err
	}
	return list[0], nil
}
