// Package formats reads a network in any format. The packages below it each read one kind of
// file: networks, specifications, formulas, samples and descriptions.
package formats

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/foreign"
	"github.com/uintlab/uintlab/internal/formats/graphdef"
	"github.com/uintlab/uintlab/internal/formats/nnet"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
)

// File is what a model keeps of the file that it was read from.
type File struct {
	Network    *graph.Network
	NNet       *nnet.Network // if it is in that format
	ONNX       *onnx.Source  // if it is in that one
	Normalised bool          // Network has a .nnet file's normalised inputs and outputs
	Path       string        // set if the file lists inputs that have stored values, or leaves a size open
	Shapes     [][]int       // of its inputs, if they were given
}

// Split returns a network's path without its ending, and the ending in lower case. A final .gz is no part of either.
func Split(path string) (stem, ending string) {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		path = path[:len(path)-len(".gz")]
	}
	ending = filepath.Ext(path)
	return strings.TrimSuffix(path, ending), strings.ToLower(ending)
}

// Hints say what a file leaves open. Each may be empty.
type Hints struct {
	InputNode, OutputNode string  // of a frozen graph
	InputShapes           [][]int // one for each input tensor
	Inputs                int     // the number of elements in them all
}

// Read reads a network by its file's ending. A .nnet file has no Network until InUnits has chosen its units.
func Read(path string, hints Hints) (f File, err error) {
	switch _, ending := Split(path); ending {
	case ".pb":
		f.Network, err = graphdef.Read(path, hints.InputNode, hints.OutputNode, slices.Concat(hints.InputShapes...)...)
	case ".nnet":
		f.NNet, err = nnet.Read(path)
	default:
		f.ONNX = &onnx.Source{Given: onnx.Inputs{Shapes: hints.InputShapes, Count: hints.Inputs}}
		if f.Network, err = onnx.ReadWith(path, f.ONNX.Given); err == nil {
			f.ONNX.Path, err = filepath.Abs(path)
		}
		if err == nil && (f.Network.Defaults || f.Network.Open) {
			f.Shapes, f.Path = hints.InputShapes, f.ONNX.Path
		}
	}
	if err != nil {
		if saved := foreign.Identify(path); saved != nil {
			err = fmt.Errorf("%s: %w", path, saved)
		}
	}
	return f, err
}

// Checksum returns the SHA-256 of a file, in hexadecimal. It is "" for a pipe, which can
// be read only once, and if reading fails or ctx ends.
func Checksum(ctx context.Context, path string) string {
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
