package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/support/files"
)

// An extra is something that goes in the private environment if the user lacks it.
type extra struct {
	name string
	pins []string
}

var (
	jupyterExtra = extra{"jupyter", []string{"jupyterlab==4.7.0", "jupyterlab_widgets==3.0.17", "nbclient==0.11.0", "nbconvert==7.18.0"}}
	z3Extra      = extra{"z3", []string{"z3-solver==5.5.0.0"}}
)

// Looking for the modules takes milliseconds; importing them would take a second.
const jupyterProbe = `import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, ["jupyterlab", "jupyterlab_widgets", "nbclient", "nbconvert", "yaml"])))`

func (inst *Installation) env() string { return filepath.Join(inst.data, "env") }

func (inst *Installation) envProgram(name string) string {
	return filepath.Join(inst.env(), "bin", name)
}

// markerOf is written once the extra is whole. The environment's own marker only says that its Python is.
func (inst *Installation) markerOf(e extra) string {
	return filepath.Join(inst.env(), marker+"-"+e.name)
}

func (inst *Installation) has(e extra) bool { return isReady(inst.env()) && exists(inst.markerOf(e)) }

// findJupyter returns a Python that has JupyterLab, or "".
func (inst *Installation) findJupyter(ctx context.Context) string {
	var candidates []string
	if inst.has(jupyterExtra) {
		candidates = append(candidates, inst.envProgram("python"))
	}
	if lab, err := exec.LookPath("jupyter-lab"); err == nil {
		lab, err = filepath.EvalSymlinks(lab)
		if err == nil {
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
	if inst.has(z3Extra) {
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
	if in.Python != "" && in.findZ3() != "" {
		return nil
	}
	python := in.envProgram("python")
	if !isReady(in.env()) || exec.CommandContext(ctx, python, "-c", "").Run() != nil {
		if err := in.remake(ctx, in.env(), "making a Python environment", func() error { return in.makeEnv(ctx) }); err != nil {
			return err
		}
	}
	if in.Python == "" {
		if err := in.add(ctx, jupyterExtra); err != nil {
			return err
		}
		in.Python = python
	}
	if in.findZ3() == "" {
		return in.add(ctx, z3Extra)
	}
	return nil
}

func (in *installer) makeEnv(ctx context.Context) error {
	// Each way must start from an empty place, and must bring pip in case uv is gone later.
	return in.firstThatWorks(ctx, "it needs one of uv, micromamba, or Python 3.10 or later with its venv module", in.env(),
		[]string{"uv", "venv", "--seed", "--python", ">=3.10", in.env()},
		[]string{"python3", "-c", makeVenv, in.env()},
		[]string{"micromamba", "create", "--yes", "--prefix", in.env(), "--override-channels", "-c", "conda-forge", "python=3.12", "pip"},
	)
}

const makeVenv = `import sys, venv
sys.exit("this Python is older than 3.10" if sys.version_info < (3, 10) else venv.main(sys.argv[1:]))`

// add installs over whatever a killed set-up left, and leaves the other extra alone.
func (in *installer) add(ctx context.Context, e extra) error {
	python := in.envProgram("python")
	return in.step("installing "+strings.Join(e.pins, ", "), func() error {
		if err := in.firstThatWorks(ctx, "it needs a network", in.markerOf(e),
			append([]string{"uv", "pip", "install", "--reinstall", "--python", python}, e.pins...),
			append([]string{python, "-m", "pip", "install", "--ignore-installed", "--disable-pip-version-check", "--no-input"}, e.pins...),
		); err != nil {
			return err
		}
		return files.WriteBytes(in.markerOf(e), nil)
	})
}

// firstThatWorks tries each command whose program is there, and removes the path stale before each.
func (in *installer) firstThatWorks(ctx context.Context, advice, stale string, commands ...[]string) error {
	failures := []error{errors.New(advice)}
	for _, command := range commands {
		if _, err := exec.LookPath(command[0]); err != nil {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := os.RemoveAll(stale)
		if err == nil {
			err = in.run(ctx, in.data, command[0], command[1:]...)
		}
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
