// Package foreign names the files in which frameworks save their models, and gives the command
// that converts each to ONNX. It reads no model, and runs nothing.
package foreign

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/support/words"
)

// Format is a kind of file that no reader takes, and the error for one.
type Format struct {
	Is       string
	Advice   string   // a sentence, which leads to the commands if there are any
	Commands []string // for a POSIX shell
}

func (f *Format) Error() string {
	text := fmt.Sprintf("this is %s, which UINT Lab does not read (see docs/exporting.md). %s", f.Is, f.Advice)
	return strings.Join(append([]string{text}, f.Commands...), "\n\n")
}

// Identify says which framework saved path, or returns nil. The path may also be a folder, or a checkpoint's prefix.
func Identify(path string) *Format {
	head := headOf(path)
	for _, identify := range []func(path string, head []byte) *Format{archive, pickle, marked, tensorFlow} {
		if f := identify(path, head); f != nil {
			return f
		}
	}
	return nil
}

// headSize is how much of a file, or of an archive's member, is searched for a framework's marks.
const headSize = 1 << 20

// headOf returns the start of a regular file. A pipe is left alone, since opening it may block.
func headOf(path string) []byte {
	if !isFile(path) {
		return nil
	}
	return readHead(os.Open(path))
}

// readHead returns as much as can be read, since a damaged file still has a name.
func readHead(r io.ReadCloser, err error) []byte {
	if err != nil {
		return nil
	}
	defer func() { _ = r.Close() }()
	head, _ := io.ReadAll(io.LimitReader(r, headSize))
	return head
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func starts(head []byte, prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }

func holds(head []byte, mark string) bool { return bytes.Contains(head, []byte(mark)) }

// marked knows the formats that have a mark at a fixed place.
func marked(path string, head []byte) *Format {
	from := func(offset int) []byte { return head[min(offset, len(head)):] }
	switch {
	case starts(head, "\x89HDF") && holds(head, "model_config"):
		return kerasModel.of(path)
	case starts(head, "\x89HDF") && (holds(head, "layer_names") || holds(head, "layers") && holds(head, "vars")):
		return kerasWeights.of(path)
	case starts(from(4), "TFL3"):
		return &Format{"a TensorFlow Lite model", convertIt, []string{tf2onnx("--tflite", path)}}
	case starts(from(4), "ORTM"):
		return &Format{Is: "a model in onnxruntime's own format", Advice: "Load the .onnx file that it was made from."}
	case starts(from(8), `{"`) && starts(from(4), "\x00\x00\x00\x00") && holds(head, `"data_offsets"`):
		return safetensors.of(path)
	case starts(head, "tree") && holds(head, "\nnum_tree_per_iteration="):
		return lightGBMText.of(path)
	case starts(head, "{") && holds(head, "learner") && holds(head, "gradient_booster"):
		return xgboostFile.of(path)
	case starts(head, "CBM1"):
		return catBoostFile.of(path)
	}
	return nil
}

// pickle knows a pickle by the modules that it names. Joblib may have compressed it.
func pickle(path string, head []byte) *Format {
	if starts(head, "\x1f\x8b") {
		head = readHead(gzip.NewReader(bytes.NewReader(head)))
	} else if starts(head, "x") {
		head = readHead(zlib.NewReader(bytes.NewReader(head)))
	}
	if len(head) < 2 || head[0] != 0x80 || head[1] < 2 || head[1] > 5 {
		return nil
	}
	const torchMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
	// The outermost object's class comes first.
	outermost := head[:min(len(head), 48)]
	switch {
	case holds(outermost, torchMagic):
		return torchSaved(path, head)
	case holds(outermost, "xgboost."):
		return xgboostPickle.of(path)
	case holds(outermost, "lightgbm."):
		return lightGBMPickle.of(path)
	case holds(outermost, "sklearn.") && (holds(head, "xgboost.") || holds(head, "lightgbm.")):
		return &Format{Is: "a pickled scikit-learn pipeline around a boosted ensemble", Advice: "Export it as that page shows for such a pipeline."}
	case holds(outermost, "sklearn."):
		return scikitLearnPickle.of(path)
	}
	return &Format{Is: "a Python pickle, such as a PyTorch checkpoint", Advice: "Load it in the program that saved it, and export the model to ONNX there."}
}

// torchSaved tells a whole module from its weights, by an attribute that every module has.
func torchSaved(path string, pickled []byte) *Format {
	if holds(pickled, "_forward_hooks") {
		return torchModule.of(path)
	}
	return torchWeights.of(path)
}

// destination spells the name of a new ONNX file in the working folder, since the model's own may be read-only.
func destination(path string) string {
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	stem := cmp.Or(strings.Trim(strings.TrimSuffix(base, filepath.Ext(base)), "./"), "model")
	name := stem + ".onnx"
	for n := 2; isFile(name); n++ {
		name = fmt.Sprintf("%s-%d.onnx", stem, n)
	}
	return words.ShellPath(name)
}
