package uint

import (
	"cmp"
	"slices"
)

// FeatureSet is one feature, or several that move together.
type FeatureSet struct {
	Name    string
	Indices []int // positions among the model's features
}

func (info Info) featureNames() []string {
	names := make([]string, len(info.Features))
	for i, f := range info.Features {
		names[i] = f.Name
	}
	return names
}

func (info Info) outputNames() []string {
	names := make([]string, len(info.Outputs))
	for i, o := range info.Outputs {
		names[i] = o.Name
	}
	return names
}

// groups returns the groups in order of appearance, each oldest step first.
// A feature without a group stands alone.
func (info Info) groups() []FeatureSet {
	var sets []FeatureSet
	position := map[string]int{}
	for i, f := range info.Features {
		name := cmp.Or(f.Group, f.Name)
		if _, ok := position[name]; !ok {
			position[name] = len(sets)
			sets = append(sets, FeatureSet{Name: name})
		}
		set := &sets[position[name]]
		set.Indices = append(set.Indices, i)
	}
	for _, set := range sets {
		slices.SortStableFunc(set.Indices, func(a, b int) int {
			return cmp.Compare(info.Features[a].Step, info.Features[b].Step)
		})
	}
	return sets
}
