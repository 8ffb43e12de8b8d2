package uint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats/graphdef"
	"github.com/uintlab/uintlab/internal/formats/nnet"
	"github.com/uintlab/uintlab/internal/formats/onnx"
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
// The only option is [Context]. If it ends the reading, the error wraps the context's.
func Load(path string, options ...Option) (m *Model, err error) {
	ctx := progress.Context()
	for _, o := range flattened(options) {
		if err := o.check("Load", nil); err != nil {
			return nil, err
		}
		if o.kind != optContext {
			return nil, fmt.Errorf("the option %s is of no use to Load", o.kind)
		}
		ctx = o.ctx
	}
	err = engine.Guard(func() error {
		m, err = files.Await(ctx, func() (*Model, error) { return load(path) })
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
	f, err := readNetwork(path, strings.ToLower(extension), stored)
	if err != nil {
		return nil, err
	}
	m, err := newModel(f, Description{Name: filepath.Base(stem)}, UserFile, <-sum)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if stored == nil {
		return m, nil
	}
	described, err := stored.applyTo(m, filepath.Dir(path))
	if errors.Is(err, errOtherUnits) && stored.Version == 1 && m.normalised { // format 1 did not say which units its data file has
		if m.file, err = nnetFile(f.nnet, false); err == nil {
			stored.Units = unitsName(false)
			described, err = stored.applyTo(m, filepath.Dir(path))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s.json: %w", stem, err)
	}
	return described, nil
}

// readNetwork reads the file as its description, which may be nil, says.
func readNetwork(path, extension string, stored *storedDescription) (f file, err error) {
	if stored == nil {
		stored = &storedDescription{}
	}
	switch extension {
	case ".pb":
		f.network, err = graphdef.Read(path, stored.InputNode, stored.OutputNode)
	case ".nnet":
		f.nnet, err = nnet.Read(path)
	default:
		if f.network, err = onnx.Read(path); err == nil && f.network.Defaults {
			f.path, err = filepath.Abs(path)
		}
	}
	if err != nil {
		return f, err
	}
	if stored.migrate(f); f.nnet != nil {
		return nnetFile(f.nnet, strings.EqualFold(stored.Units, unitsName(true)))
	}
	return f, nil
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
