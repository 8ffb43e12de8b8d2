package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/sweep"
	"github.com/uintlab/uintlab/internal/query"
)

// smallestFamily is the number of regions from which one sweep beats a search of each.
const smallestFamily = 16

// A family is a set of regions along one line: they leave the same one input free, and fix the others to the same values.
type family struct {
	input   int
	members []int
}

// regionsToSearch lists the regions that are neither plainly empty nor cleared by a sweep.
func (r *run) regionsToSearch() []int {
	regions := r.query.Regions
	cleared := make([]bool, len(regions))
	if r.goal == nil && len(regions) >= smallestFamily && r.without != sweepFamilies {
		for _, f := range families(regions) {
			if len(f.members) >= smallestFamily {
				r.sweepFamily(f, cleared)
			}
		}
	}
	var left []int
	for i, region := range regions {
		if !cleared[i] && !region.Empty() {
			left = append(left, i)
		}
	}
	return left
}

func families(regions []query.Region) map[uint64]*family {
	byHash := map[uint64]*family{}
	for i, region := range regions {
		input, hash := lineOf(region)
		if input < 0 {
			continue
		}
		f := byHash[hash]
		if f == nil {
			f = &family{input: input, members: []int{i}}
			byHash[hash] = f
		} else if first := regions[f.members[0]].Lo; f.input == input &&
			slices.Equal(first[:input], region.Lo[:input]) && slices.Equal(first[input+1:], region.Lo[input+1:]) {
			f.members = append(f.members, i)
		}
	}
	return byHash
}

// lineOf returns a region's only free input, or -1, and a hash of the fixed ones.
func lineOf(region query.Region) (input int, hash uint64) {
	input = -1
	for i, lo := range region.Lo {
		switch {
		case lo == region.Hi[i]:
			hash = (hash^math.Float64bits(lo)^hash>>29)*0x9e3779b97f4a7c15 + uint64(i)
		case input < 0 && lo < region.Hi[i]:
			input = i
		default:
			return -1, 0
		}
	}
	return input, hash
}

// sweepFamily marks the members that one sweep along their line proves. What it
// cannot prove, or sweep at all, is searched like any other region.
func (r *run) sweepFamily(f *family, cleared []bool) {
	regions := r.query.Regions
	lo, hi := slices.Clone(regions[f.members[0]].Lo), slices.Clone(regions[f.members[0]].Hi)
	for _, m := range f.members {
		lo[f.input], hi[f.input] = min(lo[f.input], regions[m].Lo[f.input]), max(hi[f.input], regions[m].Hi[f.input])
	}
	curve, err := sweep.Line(r.ctx, r.prepared, lo, hi)
	for i := 0; err == nil && i < len(f.members) && !r.stopped(); i++ {
		region := regions[f.members[i]]
		cleared[f.members[i]] = !slices.ContainsFunc(region.Cases, func(atoms query.Case) bool {
			return !curve.Clears(region.Lo[f.input], region.Hi[f.input], atoms)
		})
	}
}
