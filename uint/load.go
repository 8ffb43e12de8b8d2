package uint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/ambient"
	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graphdef"
	"github.com/uintlab/uintlab/internal/infile"
	"github.com/uintlab/uintlab/internal/nnet"
	"github.com/uintlab/uintlab/internal/onnx"
	"github.com/uintlab/uintlab/internal/samples"
)

// Load reads a network: a TensorFlow frozen graph if the file's name ends in .pb,
// the NNet format for .nnet, and otherwise ONNX. The file may be gzipped. An NNet
// model is in its normalised units, and has the file's bounds as its ranges.
//
// If model.json lies beside model.onnx, it is read as the description;
// see [Model.SaveDescription].
//
// The only option is [Context]. If it ends the reading, the error wraps the context's.
func Load(path string, options ...Option) (m *Model, err error) {
	ctx := ambient.Context()
	for _, o := range options {
		if err := o.check("Load", nil); err != nil {
			return nil, err
		}
		if o.kind == optContext {
			ctx = o.ctx
		} else if o.kind != "" {
			return nil, fmt.Errorf("the option %s is of no use to Load", o.kind)
		}
	}
	err = explain.Guard(func() error {
		m, err = infile.Await(ctx, func() (*Model, error) { return load(path) })
		return err
	})
	if stopped(err) {
		err = fmt.Errorf("%s: the reading was stopped: %w", path, err)
	}
	return m, err
}

func load(path string) (*Model, error) {
	unpacked := path
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		unpacked = path[:len(path)-len(".gz")]
	}
	extension := filepath.Ext(unpacked)
	stem := strings.TrimSuffix(unpacked, extension)
	stored, err := readDescription(stem + ".json")
	if err != nil {
		return nil, err
	}
	// A large file takes as long to sum as to read, so the two overlap.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	sum := make(chan string, 1)
	go func() { sum <- checksum(ctx, path) }()
	g, d, err := readNetwork(path, strings.ToLower(extension), stored)
	if err != nil {
		return nil, err
	}
	d.Name = filepath.Base(stem)
	m, err := newModel(g, d, UserFile, <-sum)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if stored == nil {
		return m, nil
	}
	if m, err = stored.applyTo(m, filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("%s.json: %w", stem, err)
	}
	return m, nil
}

// readNetwork also returns what the file itself says of the network.
func readNetwork(path, extension string, stored *storedDescription) (g *graph.Graph, d Description, err error) {
	switch extension {
	case ".pb":
		if stored == nil {
			stored = &storedDescription{}
		}
		g, err = graphdef.Read(path, stored.InputNode, stored.OutputNode)
	case ".nnet":
		return readNNet(path)
	default:
		g, err = onnx.Read(path)
	}
	return g, d, err
}

// readNNet takes the network in normalised units, which is what its property files speak of.
func readNNet(path string) (g *graph.Graph, d Description, err error) {
	n, err := nnet.Read(path)
	if err != nil {
		return nil, d, err
	}
	for i := range n.Min {
		lo, hi := (n.Min[i]-n.Mean[i])/n.Range[i], (n.Max[i]-n.Mean[i])/n.Range[i]
		if notFinite(lo) || notFinite(hi) { // a range of zero gives no units
			lo, hi = math.Inf(-1), math.Inf(1)
		}
		d.Features = append(d.Features, Feature{Min: min(lo, hi), Max: max(lo, hi)})
	}
	return n.Layers, d, nil
}

// checksum returns "" for a pipe, which can be read only once, and if reading fails or ctx ends.
func checksum(ctx context.Context, path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// WithData returns m with the rows of a CSV or .npy file as its samples. A
// feature with no range gets that of the data.
//
// A CSV file's columns are matched to the features by name. If the features have
// no names yet, they take those of the file's numeric columns, in order. To read
// other columns, list one for each feature.
func (m *Model) WithData(path string, columns ...string) (*Model, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	named := !slices.Equal(m.featureNames(), defaultNames("x", len(m.Features)))
	switch {
	case len(columns) > 0 && len(columns) != len(m.Features):
		return nil, fmt.Errorf("%s named, but %s has %s", count(len(columns), "column"), m.Name, count(len(m.Features), "feature"))
	case len(columns) == 0 && named:
		columns = m.featureNames()
	}
	table, err := samples.Read(path, len(m.Features), columns)
	if err != nil {
		return nil, err
	}
	d := m.Description()
	d.Samples = table.Rows
	for i, name := range table.Names {
		if !named {
			d.Features[i].Name = name
		}
	}
	if m, err = m.Describe(d); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func defaultNames(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = defaultName(prefix, i)
	}
	return names
}
