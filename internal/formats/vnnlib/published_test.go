package vnnlib

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// load returns the text of a specification and the sizes that it declares.
func load(t testing.TB, path string) (text []byte, inputs, outputs int) {
	t.Helper()
	text, err := files.Read(path, files.Spec)
	if err != nil {
		t.Fatal(err)
	}
	head := text[:min(len(text), 1<<20)]
	count := func(prefix string) int {
		last, _ := leadingDigits(head, bytes.LastIndex(head, []byte(prefix))+len(prefix), 0)
		return int(last) + 1
	}
	return text, count("(declare-const X_"), count("(declare-const Y_")
}

func TestEveryPublishedSpecificationParses(t *testing.T) {
	root, found := testenv.Published(t), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.Contains(name, ".vnnlib") && !strings.HasPrefix(name, "VNNLIB/") {
			found++
			checkPublished(t, filepath.Join(root, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if found < 400 {
		t.Errorf("only %d specifications were found", found)
	}
}

// checkPublished compares the query's cases with the branches counted in the text.
func checkPublished(t *testing.T, path string) {
	text, inputs, outputs := load(t, path)
	q, err := parseFrom(t.Context(), path, bytes.NewReader(text), inputs, outputs)
	if err != nil {
		t.Error(err)
		return
	}
	want := 1
	for _, disjunction := range bytes.Split(text, []byte("(or"))[1:] {
		want *= max(1, bytes.Count(disjunction, []byte("(and")))
	}
	got := 0
	for _, r := range q.Regions {
		got += len(r.Cases)
	}
	if got != want {
		t.Errorf("%s: %d cases, want %d", path, got, want)
	}
}

func BenchmarkLargeFiles(b *testing.B) {
	for _, name := range []string{"cardinality_1_11080_128_dual", "lindex_60000"} {
		path := testenv.Published(b, "ChristopherBrix/vnncomp2024_benchmarks/benchmarks/nn4sys_2023/vnnlib", name+".vnnlib.gz")
		text, inputs, outputs := load(b, path)
		run := func(how string, read func() error) {
			b.Run(name+"/"+how, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if err := read(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("text", func() error {
			_, err := parseFrom(b.Context(), name, bytes.NewReader(text), inputs, outputs)
			return err
		})
		run("gzip", func() error {
			_, err := Read(b.Context(), path, inputs, outputs)
			return err
		})
	}
}

func TestTheStandardsSamples(t *testing.T) {
	for name, c := range map[string]struct {
		inputs, outputs, cases int
		refusal                string
	}{
		"acc": {3, 1, 2, ""}, "cartpole": {4, 2, 1, ""}, "initialized": {5, 5, 1, ""}, "single_network": {3, 4, 8, ""},
		"test_linearise":     {3, 1, 2, ""},
		"intermediate_nodes": {3, 3, 0, "declare-hidden is not supported"},
		"multiple_networks":  {5, 5, 3, ""},
	} {
		spec, err := ReadSpec(t.Context(), testenv.Published(t, "VNNLIB/VNNLIB-Standard/syntax/test", name+".vnnlib"), c.inputs, c.outputs, nil)
		if err != nil && (c.refusal == "" || !strings.Contains(err.Error(), c.refusal)) || err == nil && len(spec.Query.Regions[0].Cases) != c.cases {
			t.Errorf("%s: got %+v, %v", name, spec.Query, err)
		}
	}
}

func TestMarabouFilesHaveTheBoxesOfTheirTwins(t *testing.T) {
	for _, name := range []string{"aurora_101_3_1_0", "aurora_3_3_1_0", "bloom_filter_0", "pensieve_1_2_0_0"} {
		const folder = "Khoury-srg/NN4SysBench/Benchmarks"
		twin := testenv.Published(t, folder, "vnnlib", name+".vnnlib")
		_, inputs, outputs := load(t, twin)
		want, err := Read(t.Context(), twin, inputs, outputs)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Read(t.Context(), testenv.Published(t, folder, "marabou_txt", name+".txt"), inputs, outputs)
		if err != nil {
			t.Fatal(err)
		}
		if a, b := got.Regions[0], want.Regions[0]; !slices.Equal(a.Lo, b.Lo) || !slices.Equal(a.Hi, b.Hi) || len(a.Cases[0]) == 0 {
			t.Errorf("%s: the boxes differ, or there is no condition on the outputs", name)
		}
	}
}
