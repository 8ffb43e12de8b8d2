package datasets

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A family is a run of large specifications that one random stream draws in
// turn. They are rebuilt from their small sources, and never downloaded.
type family struct {
	stem    string
	first   int // the first file that is rebuilt
	inputs  int
	entries []int // of each file, up to the last that is rebuilt
	layout  layout
	sources []string // the published files that pool reads
	pool    func(context.Context) (pool, error)
	advance func(*twister) // makes the draws that come before the family's
}

func families() []family {
	index := func(base, step int) []int {
		entries := make([]int, paperCount)
		for i := range entries {
			entries[i] = base + step*i
		}
		return entries
	}
	drawAll := func(chance *twister, size int, entries []int) {
		for _, n := range entries {
			chance.sample(size, n)
		}
	}
	queries := []int{1, 500, 750, 1000, 1250, 1500, 2120, 2680, 3240, 3800}
	queryPool := func(network string) func(context.Context) (pool, error) {
		return func(ctx context.Context) (pool, error) { return publishedCardinalityPool(ctx, network) }
	}
	return []family{
		{"lindex_2_", 2, 1, index(10000, 13000), indexLayout, []string{keyFile}, publishedIndexPool, func(chance *twister) {
			drawAll(chance, 144997, slices.Concat(index(1, 0), index(1000, 1000)))
		}},
		{"mscn_128d_", 3, queryInputs, queries, cardinalityLayout, queryFiles, queryPool("128d"), func(*twister) {}},
		{"mscn_2048d_", 2, queryInputs, queries[:7], cardinalityLayout, queryFiles, queryPool("2048d"), func(chance *twister) {
			drawAll(chance, len(poolRows("128d")), queries)
			chance.skip(32805) // the words that went to the dual specifications
		}},
	}
}

// familyOf says whether f is rebuilt, and as which file of which family.
func familyOf(f File) (family, int, bool) {
	for _, fam := range families() {
		rest, ok := strings.CutPrefix(f.Name, specFiles+fam.stem)
		if i, err := strconv.Atoi(strings.TrimSuffix(rest, ".vnnlib")); ok && err == nil && i >= fam.first && i < len(fam.entries) {
			return fam, i, true
		}
	}
	return family{}, 0, false
}

func (fam family) rebuild(ctx context.Context, f File, i int, dest string) error {
	p, err := fam.pool(ctx)
	if err != nil {
		return err
	}
	chance := newTwister(paperSeed)
	fam.advance(chance)
	var rows []int
	for _, n := range fam.entries[:i+1] {
		rows = chance.sample(p.size, n)
	}
	regions := slice.Map(rows, func(row int) query.Region { return p.entry(row).region() })
	if err := files.WriteChecked(dest, func(w io.Writer) error { return fam.layout.write(w, fam.inputs, regions) }, f.want().Check); err != nil {
		return fmt.Errorf("rebuilding %s: %w", f.Name, err)
	}
	return nil
}
