package formats

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/foreign"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

const frameworks = "../../testdata/frameworks"

var python = flag.String("python", "", "the `folder` of a python that has the frameworks, to run the commands that errors give")

// saved lists the files that the frameworks saved. Each row has the paths that stand for one model.
var saved = []struct{ framework, is, paths string }{
	{"pytorch", "a pickled PyTorch module", "module.pt"},
	{"pytorch", "a PyTorch checkpoint", "state.pth old_state.pth"},
	{"pytorch", "a safetensors file", "state.safetensors"},
	{"pytorch", "a PyTorch exported program", "program.pt2"},
	{"torchscript", "a TorchScript module", "script.pt"},
	{"sklearn", "a pickled scikit-learn model", "pipeline.pkl pipeline.joblib packed.joblib packed.pkl.gz"},
	{"xgboost", "an XGBoost model", "xgboost.json xgboost.ubj"},
	{"xgboost", "a pickled XGBoost model", "xgboost.pkl"},
	{"lightgbm", "a LightGBM model", "lightgbm.txt"},
	{"lightgbm", "a pickled LightGBM model", "lightgbm.pkl"},
	{"catboost", "a CatBoost model", "catboost.cbm"},
	{"baselines", "a Stable-Baselines3 agent", "ppo.zip a2c.zip dqn.zip sac.zip td3.zip"},
	{"keras", "a Keras model", "dense.keras dense.h5"},
	{"keras", "a Keras checkpoint", "dense.weights.h5"},
	{"keras", "a TensorFlow Lite model", "dense.tflite"},
	{"keras", "a TensorFlow SavedModel", "served served/ served/saved_model.pb served/fingerprint.pb served/variables served/variables/variables.index"},
	{"keras", "a TensorFlow checkpoint with no graph (a .meta file)", "objects objects/ckpt-1 objects/ckpt-1.index objects/ckpt-1.data-00000-of-00001"},
	{"tensorflow1", "a TensorFlow checkpoint", "session session/checkpoint session/model.ckpt-100 session/model.ckpt-100.meta " +
		"session/model.ckpt-100.index session/model.ckpt-100.data-00000-of-00001"},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refusal(t *testing.T, path string) *foreign.Format {
	t.Helper()
	_, err := Read(path, Hints{})
	f, ok := errors.AsType[*foreign.Format](err)
	if !ok || !strings.HasPrefix(err.Error(), path+": this is "+f.Is) {
		t.Fatalf("%s: got %v", path, err)
	}
	return f
}

// awkwardCopy copies the saved files to a folder whose name a shell would split and expand.
func awkwardCopy(t *testing.T) string {
	folder := filepath.Join(t.TempDir(), `it's "$HOME" & more`)
	check(t, os.CopyFS(folder, os.DirFS(frameworks+"/saved")))
	return folder
}

func TestAFrameworksOwnFileIsNamed(t *testing.T) {
	folder := awkwardCopy(t)
	for _, row := range saved {
		for _, name := range strings.Fields(row.paths) {
			t.Run(row.framework+"/"+name, func(t *testing.T) {
				f := refusal(t, folder+"/"+name)
				if f.Is != row.is || (len(f.Commands) == 1) == strings.Contains(f.Is, "no graph") {
					t.Fatalf("got %v, want %s", f, row.is)
				}
				for _, command := range f.Commands {
					checkArguments(t, command, folder)
					if *python != "" {
						convert(t, command, name)
					}
				}
			})
		}
	}
}

// checkArguments has a shell read the command, and finds the user's file among its arguments.
func checkArguments(t *testing.T, command, folder string) {
	printed, err := exec.Command("sh", "-c", `python() { printf '%s\0' "$@"; }; `+command).Output()
	check(t, err)
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil && strings.HasPrefix(path, folder)
	}
	if arguments := strings.Split(string(printed), "\x00"); !slices.ContainsFunc(arguments, exists) {
		t.Errorf("the arguments are %q", arguments)
	}
}

// convert runs the command, and compares the model that it writes with the framework's own prediction.
func convert(t *testing.T, command, name string) {
	var predictions map[string][]float64
	text, err := os.ReadFile(frameworks + "/predictions.json")
	check(t, errors.Join(err, json.Unmarshal(text, &predictions)))
	code, err := filepath.Abs(frameworks)
	check(t, err)
	shell := exec.Command("sh", "-c", strings.ReplaceAll(command, "INPUTS", "3"))
	shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "PYTHONPATH="+code, "PATH="+*python+":"+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	written, _ := filepath.Glob(shell.Dir + "/*.onnx")
	if err != nil || len(written) != 1 {
		t.Fatalf("%s\nwrites %q, with error %v:\n%s", command, written, err, output)
	}
	f, err := Read(written[0], Hints{})
	check(t, err)
	model, _, _ := strings.Cut(name, "/")
	got, want := replay.Eval(f.Network.Graph, []float64{0.5, -0.25, 0.75})[:graph.Count(f.Network.Outputs)], predictions[model]
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*math.Abs(b) }
	if n := len(want); n == 0 || n > len(got) || !slices.EqualFunc(got[:n], want, near) && !slices.EqualFunc(got[len(got)-n:], want, near) {
		t.Errorf("the outputs are %v, and the framework's %v", got, want)
	}
}

func TestACheckpointsCommandNamesItsNodes(t *testing.T) {
	ends := func(path string) (list []string) {
		for _, command := range refusal(t, path).Commands {
			_, nodes, _ := strings.Cut(command, ".onnx ")
			list = append(list, nodes)
		}
		return list
	}
	if got := ends(frameworks + "/saved/session"); !slices.Equal(got, []string{"--inputs='state:0[-1,3]' --outputs=policy:0"}) {
		t.Errorf("got %q", got)
	}
	want := []string{
		"--inputs='actor/InputData/X:0[-1,6,8]' --outputs=actor/FullyConnected_4/Softmax:0",
		"--inputs='critic/InputData/X:0[-1,6,8]' --outputs=critic/FullyConnected_4/BiasAdd:0",
	}
	if got := ends(testenv.Published(t, "hongzimao/pensieve/test/models/pretrain_linear_reward.ckpt.meta")); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAPartOfACheckpointIsNamed(t *testing.T) {
	prefix := awkwardCopy(t) + "/session/model.ckpt-100"
	check(t, os.Remove(prefix+".index"))
	for _, ending := range []string{"", ".meta", ".data-00000-of-00001"} {
		if f := refusal(t, prefix+ending); f.Is != "a part of a TensorFlow checkpoint" {
			t.Error(f)
		}
	}
}

func TestACommandOverwritesNothing(t *testing.T) {
	t.Chdir(awkwardCopy(t))
	check(t, errors.Join(os.Rename("dense.tflite", "-d.tflite"), os.WriteFile("-d.onnx", nil, 0o600)))
	if got := refusal(t, "-d.tflite").Commands[0]; !strings.HasSuffix(got, "--tflite ./-d.tflite --output ./-d-2.onnx") {
		t.Error(got)
	}
}

func TestOtherErrorsAreKept(t *testing.T) {
	folder := awkwardCopy(t)
	for _, name := range []string{"session/other.onnx", "session/other.meta", "served/other.onnx"} {
		if _, err := Read(filepath.Join(folder, name), Hints{}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", name, err)
		}
		check(t, os.WriteFile(filepath.Join(folder, name), []byte("\x08\x07\x3a\x7f"), 0o600))
		if _, err := Read(filepath.Join(folder, name), Hints{}); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
