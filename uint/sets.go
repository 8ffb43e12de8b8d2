package uint

import (
	"cmp"
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// rows is sets for a question that moves each set by itself. Data with one value says nothing of how far.
func (c *call) rows() ([]FeatureSet, error) {
	sets, err := c.sets()
	for _, set := range sets {
		features := c.model.Features
		if i := set.Indices[0]; features[i].fromData() && !slices.ContainsFunc(set.Indices, func(i int) bool { return features[i].Min < features[i].Max }) {
			return nil, c.model.noWidth(i)
		}
	}
	return sets, err
}

// sets returns the rows or parts that the options ask for. By default each feature is one, and so is each one-hot set.
func (c *call) sets() ([]FeatureSet, error) {
	var sets []FeatureSet
	if c.has(optByGroup) {
		sets = joinOneHot(c, c.model.groups())
	}
	for _, name := range c.names(optFeatures) {
		indices, err := c.model.Select(name)
		if err = cmp.Or(err, c.checkMoves(name)); err != nil {
			return nil, err
		}
		if len(indices) == 1 && c.model.named(name) == nil {
			name = c.model.Features[indices[0]].Name
		}
		sets = append(sets, FeatureSet{name, indices})
	}
	if sets == nil {
		for i, f := range c.model.Features {
			sets = append(sets, FeatureSet{f.Name, []int{i}})
		}
		sets = joinOneHot(c, sets)
	}
	return sets, nil
}

// joinOneHot puts each one-hot set in the place of its members, if those stand alone.
func joinOneHot(c *call, sets []FeatureSet) []FeatureSet {
	for _, oneHot := range c.domain.OneHot {
		member := func(set FeatureSet) bool {
			return len(set.Indices) == 1 && slices.Contains(oneHot.Indices, set.Indices[0])
		}
		rest := slices.DeleteFunc(slices.Clone(sets), member)
		if len(sets)-len(rest) == len(oneHot.Indices) {
			sets = slices.Insert(rest, slices.IndexFunc(sets, member), FeatureSet(oneHot))
		}
	}
	return sets
}

// together returns the set of all the features in sets.
func (c *call) together(sets []FeatureSet) FeatureSet {
	all := union(list(setNames(sets)), sets)
	if len(all.Indices) == len(c.model.Features) && len(sets) > 1 {
		all.Name = "all features"
	}
	return all
}

// union joins sets into one.
func union(name string, sets []FeatureSet) FeatureSet {
	all := FeatureSet{Name: name}
	for _, set := range sets {
		all.Indices = append(all.Indices, set.Indices...)
	}
	slices.Sort(all.Indices)
	all.Indices = slices.Compact(all.Indices)
	return all
}

func setNames(sets []FeatureSet) []string {
	return slice.Map(sets, func(set FeatureSet) string { return set.Name })
}
