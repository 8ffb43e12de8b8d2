package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var (
	jupyterPins = []string{"jupyterlab==4.7.0", "nbclient==0.11.0", "nbconvert==7.18.0"}
	z3Pins      = []string{"z3-solver==5.5.0.0"}
)

// Looking for the modules takes milliseconds; importing them would take a second.
const jupyterProbe = `import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, ["jupyterlab", "nbclient", "nbconvert", "yaml"])))`

func (inst *Installation) env() string { return filepath.Join(inst.data, "env") }

func (inst *Installation) envProgram(name string) string {
	return filepath.Join(inst.env(), "bin", name)
}

// findJupyter returns a Python that has JupyterLab, or "".
func (inst *Installation) findJupyter(ctx context.Context) string {
	var candidates []string
	if isReady(inst.env()) {
		candidates = append(candidates, inst.envProgram("python"))
	}
	if lab, err := exec.LookPath("jupyter-lab"); err == nil {
		if lab, err = filepath.EvalSymlinks(lab); err == nil {
			candidates = append(candidates, filepath.Join(filepath.Dir(lab), "python"))
		}
	}
	for _, name := range append(candidates, "python3") {
		python, err := exec.LookPath(name)
		if err == nil && exec.CommandContext(ctx, python, "-c", jupyterProbe).Run() == nil {
			return python
		}
	}
	return ""
}

// findZ3 returns the z3 program, or "".
func (inst *Installation) findZ3() string {
	names := []string{os.Getenv("UINTLAB_Z3"), "z3"}
	if isReady(inst.env()) {
		names = append(names, inst.envProgram("z3"))
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// providePython puts what the user lacks of JupyterLab and z3 in the private environment.
func (in *installer) providePython(ctx context.Context) error {
	in.Python = in.findJupyter(ctx)
	z3 := in.findZ3()
	if in.Python != "" && z3 != "" {
		return nil
	}
	// The environment is made anew, so it must get back what it had.
	var pins []string
	if in.Python == "" || in.Python == in.envProgram("python") {
		pins, in.Python = append(pins, jupyterPins...), in.envProgram("python")
	}
	if z3 == "" || z3 == in.envProgram("z3") {
		pins = append(pins, z3Pins...)
	}
	return in.remake(in.env(), fmt.Sprint("installing ", pins), func() error { return in.makeEnv(ctx, pins) })
}

// makeEnv tries each way to make a Python environment until one works.
func (in *installer) makeEnv(ctx context.Context, pins []string) error {
	python := in.envProgram("python")
	pip := append([]string{python, "-m", "pip", "install", "--disable-pip-version-check", "--no-input"}, pins...)
	ways := [][2][]string{
		{{"uv", "venv", "--python", ">=3.10", in.env()}, append([]string{"uv", "pip", "install", "--python", python}, pins...)},
		{{"python3", "-m", "venv", in.env()}, pip},
		{{"micromamba", "create", "--yes", "--prefix", in.env(), "--override-channels", "-c", "conda-forge", "python=3.12", "pip"}, pip},
	}
	var failures []error
	for _, way := range ways {
		create, fill := way[0], way[1]
		if _, err := exec.LookPath(create[0]); err != nil {
			continue
		}
		err := os.RemoveAll(in.env())
		if err == nil {
			err = in.run(ctx, in.data, create[0], create[1:]...)
		}
		if err == nil {
			err = in.run(ctx, in.data, fill[0], fill[1:]...)
		}
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	advice := errors.New("it needs a network, and one of uv, micromamba, or Python 3.10 or later with its venv module")
	return errors.Join(append([]error{advice}, failures...)...)
}
