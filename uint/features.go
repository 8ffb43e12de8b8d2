package uint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// FeatureSet is one feature, or several that move together.
type FeatureSet struct {
	Name    string
	Indices []int // positions among the model's features
}

// Select returns the positions of the named features, in the order named and
// each once. The package's overview lists the ways to name them. With no names
// it returns all. A name that is not known gets the nearest ones in its error.
func (info Info) Select(features ...string) ([]int, error) {
	if len(features) == 0 {
		return slice.Span(0, len(info.Features)), nil
	}
	var indices []int
	seen := make([]bool, len(info.Features))
	for _, name := range features {
		found, err := info.lookUp(name)
		if err != nil {
			return nil, err
		}
		for _, i := range found {
			if !seen[i] {
				seen[i], indices = true, append(indices, i)
			}
		}
	}
	return indices, nil
}

func (info Info) lookUp(name string) ([]int, error) {
	if indices := info.named(name); indices != nil {
		return indices, nil
	}
	if indices := info.namedByFile(name); indices != nil {
		return indices, nil
	}
	if i := info.atStep(name); i >= 0 {
		return []int{i}, nil
	}
	if i, err := strconv.Atoi(name); err == nil {
		if i < 0 || i >= len(info.Features) {
			return nil, fmt.Errorf("%s has no feature %d: they count from 0 to %d", info.Name, i, len(info.Features)-1)
		}
		return []int{i}, nil
	}
	if parts := strings.Split(name, "+"); len(parts) > 1 {
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		return info.Select(parts...)
	}
	if open := strings.LastIndexByte(name, '['); open > 0 && strings.HasSuffix(name, "]") {
		group := info.named(name[:open])
		if group != nil {
			return steps(group, name[:open], name[open+1:len(name)-1])
		}
		name = name[:open]
	}
	return nil, fmt.Errorf("%s has no feature or group %q; %s", info.Name, name, words.Suggest(name, info.inputNames()))
}

// named returns the feature or group with exactly this name, or nil.
func (info Info) named(name string) []int {
	var members []int
	for i, f := range info.Features {
		if f.Name == name {
			return []int{i}
		}
		if (f.Group == name || f.OneHot == name) && name != "" {
			members = append(members, i)
		}
	}
	info.oldestFirst(members)
	return members
}

// namedByFile returns the elements of the input tensor with this name. A feature that has its name from the file is also x0, x1, …
func (info Info) namedByFile(name string) []int {
	if _, err := strconv.Atoi(name); err == nil {
		return nil // a position
	}
	for i, inFile := range info.fileNames() {
		if inFile == info.Features[i].Name && name == defaultName("x", i) {
			return []int{i}
		}
	}
	return elementsOf(info.InputTensors, name)
}

// atStep returns the position of the feature that has this among its [Info.stepNames], or -1.
func (info Info) atStep(name string) int {
	if !strings.HasSuffix(strings.TrimRight(name, "0123456789"), "_") || elementsOf(info.OutputTensors, name) != nil {
		return -1
	}
	return slices.Index(info.stepNames(), name)
}

// stepNames gives each feature a second name of its group and its step, such as download_time_7. That is empty if it
// could mean another feature: in a group where steps repeat, or where some name is numbered otherwise than by its step.
func (info Info) stepNames() []string {
	names := make([]string, len(info.Features))
	for _, group := range info.groups() {
		plain := true
		for k, i := range group.Indices {
			f := info.Features[i]
			names[i] = f.Group + "_" + strconv.Itoa(f.Step)
			_, err := strconv.Atoi(strings.TrimPrefix(f.Name, f.Group+"_"))
			plain = plain && f.Group != "" && (err != nil || f.Name == names[i]) && (k == 0 || names[i] != names[group.Indices[k-1]])
		}
		for _, i := range group.Indices {
			if !plain {
				names[i] = ""
			}
		}
	}
	return names
}

func (info Info) oldestFirst(members []int) {
	slices.SortStableFunc(members, func(a, b int) int {
		return cmp.Compare(info.Features[a].Step, info.Features[b].Step)
	})
}

// steps takes a Python-style index or slice of a group.
func steps(group []int, name, slice string) ([]int, error) {
	valid := true
	position := func(text string, missing int) int {
		if text = strings.TrimSpace(text); text == "" {
			return missing
		}
		at, err := strconv.Atoi(text)
		if valid = valid && err == nil; at < 0 {
			at += len(group)
		}
		return at
	}
	first, last, isSlice := strings.Cut(slice, ":")
	from, to := position(first, 0), position(last, len(group))
	if !isSlice {
		to, valid = from+1, valid && first != ""
	}
	if !valid || from < 0 || from >= to || to > len(group) {
		return nil, fmt.Errorf("%s has %s, and [%s] is no part of them; [:2] is the oldest two and [-2:] the newest",
			name, count(len(group), "step"), slice)
	}
	return group[from:to], nil
}

// output returns the position of an output that is given by name or position.
func (info Info) output(name string) (int, error) {
	if j := slices.Index(info.outputNames(), name); j >= 0 {
		return j, nil
	}
	if j, err := strconv.Atoi(name); err == nil && j >= 0 && j < len(info.Outputs) {
		return j, nil
	}
	if elements := elementsOf(info.OutputTensors, name); len(elements) == 1 {
		return elements[0], nil
	}
	return 0, fmt.Errorf("%s has no output %q; %s", info.Name, name, words.Suggest(name, info.outputNames()))
}

// variables resolves a name in a condition. Outputs are numbered after the features.
func (info Info) variables(name string) ([]int, error) {
	if j := slices.Index(info.outputNames(), name); j >= 0 {
		return []int{len(info.Features) + j}, nil
	}
	indices, err := info.lookUp(name)
	if elements := elementsOf(info.OutputTensors, name); err != nil && elements != nil {
		for k := range elements {
			elements[k] += len(info.Features)
		}
		return elements, nil
	}
	if err != nil && !strings.ContainsAny(name, "[+") {
		err = fmt.Errorf("%s has no feature, group or output %q; %s",
			info.Name, name, words.Suggest(name, append(info.outputNames(), info.inputNames()...)))
	}
	return indices, err
}

func (info Info) featureNames() []string {
	return slice.Map(info.Features, func(f Feature) string { return f.Name })
}

func (info Info) outputNames() []string {
	return slice.Map(info.Outputs, func(o Output) string { return o.Name })
}

// inputNames returns the names of the groups, and then of the features in them.
func (info Info) inputNames() []string {
	names := slice.Map(info.groups(), func(g FeatureSet) string { return g.Name })
	for i, byStep := range info.stepNames() {
		f := info.Features[i]
		if f.Group != "" && f.Group != f.Name {
			names = append(names, f.Name)
		}
		if byStep != "" && byStep != f.Name {
			names = append(names, byStep)
		}
	}
	return names
}

// groups returns the groups in order of appearance. A feature without a group stands alone.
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
		info.oldestFirst(set.Indices)
	}
	return sets
}
