package uint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/formats/description"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/progress"
)

// Load reads a network: a TensorFlow frozen graph if the file's name ends in .pb,
// the NNet format for .nnet, and otherwise ONNX. The file may be gzipped. An NNet
// model is in raw units, and has the file's bounds as its limits.
//
// If model.json lies beside model.onnx, it is read as the description;
// see [Model.SaveDescription].
//
// The options are [SizedBy] and [Context]. If that ends the reading, the error wraps the context's.
func Load(path string, options ...Option) (m *Model, err error) {
	ctx, spec := progress.Context(), ""
	for _, o := range flattened(options) {
		if err := o.check("Load", []optionKind{optSizedBy}); err != nil {
			return nil, err
		}
		switch o.kind { //nolint:exhaustive // the others are refused
		case optContext:
			ctx = o.ctx
		case optSizedBy:
			spec = o.names[0]
		default:
			return nil, fmt.Errorf("the option %s is of no use to Load", o.kind)
		}
	}
	err = engine.Guard(func() error {
		m, err = files.Await(ctx, func() (*Model, error) { return load(ctx, path, spec) })
		return err
	})
	if stopped(err) {
		err = fmt.Errorf("%s: the reading was stopped: %w", path, err)
	}
	return m, err
}

const optSizedBy optionKind = "SizedBy"

// SizedBy lets [Load] take the sizes that an ONNX file and its description leave open from the inputs that a [Spec] file declares.
func SizedBy(spec string) Option { return Option{kind: optSizedBy, names: []string{spec}} }

// readNetwork turns to the specification, if there is one, only for sizes that nothing else gives.
func readNetwork(ctx context.Context, path string, s *description.File, spec string) (formats.File, error) {
	f, err := s.ReadNetwork(path, 0)
	if spec == "" || !errors.Is(err, onnx.ErrOpenAxis) {
		return f, err
	}
	var inputs int
	if s.InputShapes, inputs, err = vnnlib.InputSizes(ctx, spec); err != nil {
		return f, err
	}
	return s.ReadNetwork(path, inputs)
}

func load(ctx context.Context, path, spec string) (*Model, error) {
	stem, _ := formats.Split(path)
	stored, err := description.Read(stem + ".json")
	if err != nil {
		return nil, err
	}
	// A large file takes as long to sum as to read, so the two overlap.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sum := make(chan string, 1)
	go func() { sum <- formats.Checksum(ctx, path) }()
	f, err := readNetwork(ctx, path, cmp.Or(stored, &description.File{}), spec)
	if err != nil {
		return nil, err
	}
	m, err := newModel(f, Description{Name: filepath.Base(stem)}, UserFile, <-sum)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if stored == nil {
		return m, nil
	}
	described, err := m.describedBy(stored, filepath.Dir(path))
	if errors.Is(err, formats.ErrOtherUnits) && stored.Version == 1 && f.Normalised { // format 1 did not say which units its data file has
		if m.file, err = f.InUnits(false); err == nil {
			stored.Units = formats.Raw
			described, err = m.describedBy(stored, filepath.Dir(path))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s.json: %w", stem, err)
	}
	return described, nil
}
