package foreign

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/graphdef"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// tensorFlow knows SavedModels and checkpoints. Each is several files, and any of them may stand for it.
func tensorFlow(path string, head []byte) *Format {
	if folder := savedModel(path); folder != "" {
		return &Format{"a TensorFlow SavedModel", convertIt, []string{tf2onnx("--saved-model", folder)}}
	}
	prefix := checkpointPrefix(path, head)
	if prefix == "" {
		return nil
	}
	const is = "a TensorFlow checkpoint"
	if !isIndex(prefix + ".index") {
		return &Format{Is: "a part of " + is, Advice: "Put its .meta, .index and .data files in one folder, and load it again for the command that converts it."}
	}
	if !isFile(prefix + ".meta") {
		return &Format{Is: is + " with no graph (a .meta file)", Advice: "Build the model in Python, restore these weights, and export it as that page shows for Keras."}
	}
	f := &Format{Is: is, Advice: convertIt}
	networks, _ := graphdef.Networks(prefix + ".meta") // if that fails, the user names the nodes
	switch len(networks) {
	case 0:
		f.Advice = "Put the names of its input and output nodes for INPUT and OUTPUT, and convert it with:"
		networks = []graphdef.Ends{{Inputs: []graphdef.Placeholder{{Name: "INPUT"}}, Output: "OUTPUT"}}
	case 1:
		f.Advice = "This converts it up to its last layer; change --outputs if the network ends elsewhere:"
	default:
		f.Advice = "Its graph has several last layers. Convert it up to the one that you mean:"
	}
	for _, n := range networks {
		inputs := strings.Join(slice.Map(n.Inputs, inputArgument), ",")
		nodes := fmt.Sprintf(" --inputs=%s --outputs=%s", words.Shell(inputs), words.Shell(n.Output+":0"))
		f.Commands = append(f.Commands, tf2onnx("--checkpoint", prefix+".meta")+nodes)
	}
	return f
}

func tf2onnx(flag, source string) string {
	return fmt.Sprintf("python -m tf2onnx.convert %s %s --output %s", flag, words.ShellPath(source), destination(source))
}

// inputArgument gives the shape too, which tf2onnx does not find in the graph of an early TensorFlow.
func inputArgument(p graphdef.Placeholder) string {
	if len(p.Shape) == 0 {
		return p.Name + ":0"
	}
	return fmt.Sprintf("%s:0[%s]", p.Name, strings.Join(slice.Map(p.Shape, strconv.Itoa), ","))
}

// savedModel returns the folder of the SavedModel that path is, or is a part of.
func savedModel(path string) string {
	folder := filepath.Clean(path)
	if name := filepath.Base(folder); name == "saved_model.pb" || name == "fingerprint.pb" || name == "keras_metadata.pb" || strings.HasPrefix(name, "variables.") {
		folder = filepath.Dir(folder)
	}
	for range 2 {
		// The file opens with its version. A frozen graph that is merely named so opens with a node.
		if starts(headOf(filepath.Join(folder, "saved_model.pb")), "\x08\x01\x12") {
			return folder
		}
		if filepath.Base(folder) != "variables" {
			break
		}
		folder = filepath.Dir(folder)
	}
	return ""
}

// checkpointPrefix returns what the names of a checkpoint's files start with, if path stands for one.
func checkpointPrefix(path string, head []byte) string {
	folder := filepath.Dir(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder, head = path, headOf(filepath.Join(path, "checkpoint"))
		if indexes := indexesIn(folder); len(indexes) == 1 {
			path = indexes[0]
		}
	}
	// The file named checkpoint points to the latest, often by its path on another machine.
	if latest := regexp.MustCompile(`^model_checkpoint_path: "(?:.*[/\\])?(.*)"`).FindSubmatch(head); latest != nil && isFile(filepath.Join(folder, string(latest[1])+".index")) {
		return filepath.Join(folder, string(latest[1]))
	}
	prefix := regexp.MustCompile(`\.(meta|index|data-\d{5}-of-\d{5})$`).ReplaceAllString(path, "")
	if prefix == path && isFile(path) {
		return ""
	}
	if isIndex(prefix+".index") || strings.HasPrefix(path[len(prefix):], ".data") && isFile(path) || isMeta(prefix+".meta") {
		return prefix
	}
	return ""
}

// isIndex reports whether a file opens as the table of a checkpoint's tensors does, with an empty key.
func isIndex(path string) bool { return starts(headOf(path), "\x00\x00") }

// isMeta reports whether a file is a checkpoint's graph, which has the operator that restores the weights.
func isMeta(path string) bool {
	head := headOf(path)
	return starts(head, "\n") && holds(head, "RestoreV2")
}

func indexesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // what cannot be listed is no checkpoint
	for _, e := range entries {
		if filepath.Ext(e.Name()) == ".index" {
			paths = append(paths, filepath.Join(folder, e.Name()))
		}
	}
	return paths
}
