package datasets

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/uint"
)

const (
	nn4sys       = "Khoury-srg/NN4SysBench/"
	networkFiles = nn4sys + "Benchmarks/onnx/"
	specFiles    = nn4sys + "Benchmarks/vnnlib/"
)

// unpublished has the sizes of the networks that the paper uses and its repository lacks.
var unpublished = map[string]int64{"mscn_2048d": 100937498, "mscn_2048d_dual": 151478151}

// Model loads one of NN4SysBench's networks, such as "aurora_small_simple", with
// names for its inputs and outputs.
//
// The authors did not publish mscn_2048d and mscn_2048d_dual. Whoever has one
// puts it among the other networks in the cache or the mirror folder.
func Model(name string) (*uint.Model, error) {
	m, _, err := loadNetwork(progress.Context(), strings.TrimSuffix(name, ".onnx"))
	return m, err
}

func loadNetwork(ctx context.Context, stem string) (*uint.Model, string, error) {
	file, err := fetchNamed(ctx, networkFiles+stem+".onnx")
	if err != nil {
		return nil, "", err
	}
	m, err := uint.Load(file)
	if err != nil {
		return nil, "", err
	}
	stem = strings.TrimSuffix(filepath.Base(file), ".onnx") // the name may have been a pattern, or in another case
	if unpublished[stem] == 0 {                             // no checksum vouches for the others, which stay the user's files
		m.Origin = uint.Published
	}
	d := describe(stem)
	d.Name = "nn4sys/" + stem
	m, err = m.Describe(d)
	return m, file, err
}

// fetchNamed returns the path of a published file, or of an unpublished network that the user supplied.
func fetchNamed(ctx context.Context, name string) (string, error) {
	if stem := strings.TrimSuffix(path.Base(name), ".onnx"); unpublished[stem] > 0 {
		return supplied(networkFiles + stem + ".onnx")
	}
	f, err := find(name)
	if err != nil {
		return "", err
	}
	return f.Fetch(ctx)
}

func supplied(name string) (string, error) {
	f := File{Name: name}
	cached, err := f.cachePath()
	if err != nil || f.seemsAt(cached) {
		return cached, err
	}
	if folder, ok := mirrorFolder(); ok && f.seemsAt(filepath.Join(folder, name)) {
		return filepath.Join(folder, name), nil
	}
	return "", fmt.Errorf("%s %w: its authors did not publish it. If you have it, copy it to %s; "+
		"otherwise generate cases for the cardinality size \"stand-in\"", path.Base(name), ErrUnavailable, cached)
}

func describe(stem string) uint.Description {
	var d uint.Description
	switch system, _, _ := strings.Cut(stem, "_"); system {
	case "aurora":
		d = auroraDescription()
	case "pensieve":
		d = pensieveDescription()
	case "decima":
		d = decimaDescription()
	case "mscn":
		d = cardinalityDescription()
	case "bloom":
		d = uint.Description{Features: []uint.Feature{{Name: "latitude", Max: 1}, {Name: "longitude", Max: 1}}, Outputs: []uint.Output{{Name: "member"}}}
	default:
		d = uint.Description{Features: []uint.Feature{{Name: "key", Max: 1}}, Outputs: []uint.Output{{Name: "position"}}}
	}
	switch {
	case strings.HasSuffix(stem, "_concat"):
		return chainDescription(d)
	case strings.HasSuffix(stem, "_parallel"), strings.HasSuffix(stem, "_dual"):
		return uint.Description{Features: copies(d.Features, "first_", "second_"), Outputs: []uint.Output{{Name: "difference"}}}
	}
	return d
}

// series names n steps of a group, from 1.
func series(group, unit string, n int) []uint.Feature {
	features := make([]uint.Feature, n)
	for i := range features {
		features[i] = uint.Feature{Name: fmt.Sprintf("%s_%d", group, i+1), Group: group, Step: i + 1, Unit: unit}
	}
	return features
}

// copies repeats features under each prefix.
func copies(features []uint.Feature, prefixes ...string) []uint.Feature {
	var all []uint.Feature
	for _, prefix := range prefixes {
		for _, f := range features {
			f.Name = prefix + f.Name
			if f.Group != "" {
				f.Group = prefix + f.Group
			}
			all = append(all, f)
		}
	}
	return all
}

// derive finishes a network that was built from copies of m.
func derive(m *uint.Model, kind string, b *graph.Builder, output graph.ID, d uint.Description) (*uint.Model, error) {
	g, err := b.Finish(output)
	if err != nil {
		return nil, err
	}
	d.Name = kind + " of " + m.Name
	return uint.ModelOfGraph(g, d, m.Origin, m.SHA256)
}
