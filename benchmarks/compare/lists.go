package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
		return nil, fmt.Errorf("%w; -data names the folder that docs/performance.md describes", err)
	}
	records, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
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

// instances finds the files of entries, and fetches or rebuilds the paper's.
func (s *session) instances(entries []entry) ([]instance, error) {
	if len(entries) == 0 {
		return nil, fmt.Errorf("the lists in %s lack the instances", s.data)
	}
	list := make([]instance, len(entries))
	for i, e := range entries {
		model, err := s.locate(e["onnx"])
		if err != nil {
			return nil, err
		}
		spec, err := s.locate(e["vnnlib"])
		if err != nil {
			return nil, err
		}
		list[i] = instance{model, spec, e["expected"]}
	}
	return list, nil
}

func (s *session) locate(name string) (string, error) {
	if strings.HasPrefix(name, "Benchmarks/") {
		return datasets.Path("Khoury-srg/NN4SysBench/" + name)
	}
	path := filepath.Join(s.data, "vnncomp", name)
	_, err := os.Stat(path)
	return path, err
}

// named returns the competition's instance with a network and a specification of NN4Sys.
func (s *session) named(model, spec string) (instance, error) {
	entries := where(where(s.competition, "onnx", "nn4sys/onnx/"+model+".onnx.gz"), "vnnlib", "nn4sys/vnnlib/"+spec+".vnnlib.gz")
	list, err := s.instances(entries)
	if err != nil {
		return instance{}, err
	}
	return list[0], nil
}
