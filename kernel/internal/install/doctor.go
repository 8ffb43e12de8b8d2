package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/support/files"
)

// A Finding is the state of one thing that notebooks need.
type Finding struct {
	Part   string
	Detail string // where it is, or what is wrong and how to mend it
	OK     bool
}

// Examine looks at every part, and changes none.
func Examine(ctx context.Context, source fs.FS) []Finding {
	inst, err := plan(ctx, source)
	if err != nil {
		return []Finding{{Part: "Go", Detail: err.Error()}}
	}
	const mend = ": run `uintlab install`"
	finding := func(part string, ok bool, where, problem string) Finding {
		if !ok {
			return Finding{Part: part, Detail: problem}
		}
		return Finding{Part: part, Detail: where, OK: true}
	}
	python, z3 := inst.findJupyter(ctx), inst.findZ3()
	spec, _ := kernelspecPath() // without a path it is not registered, and install says why
	findings := []Finding{
		finding("Go", true, inst.Go, ""),
		finding("GoNB", inst.hasGoNB(), inst.Tools, "it is not built"+mend),
		finding("library", inst.hasRelease(), inst.Library(), "this version is not set up"+mend),
		finding("JupyterLab", python != "", python, "no Python has it, with jupyterlab_widgets"+mend),
		finding("z3", z3 != "", z3, "it is not on PATH"+mend),
		finding("kernel", inst.isRegistered(spec), spec, "this version is not registered with Jupyter"+mend),
	}
	if inst.hasRelease() {
		findings = append(findings, finding("Go modules", inst.hasModules(ctx), "cells build with no network",
			"some have left Go's module cache"+mend+" with a network"))
	}
	return findings
}

// hasModules reports whether all that the library imports is in Go's module cache.
func (inst *Installation) hasModules(ctx context.Context) bool {
	cmd := exec.CommandContext(ctx, inst.Go, "list", "-mod=readonly", "-buildvcs=false", "-deps", "./...")
	cmd.Dir = inst.Library()
	cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOWORK=off")
	return cmd.Run() == nil
}

// Uninstall removes what Install made, names it on log, and touches nothing
// else: the user's notebooks and the downloaded files stay.
func Uninstall(ctx context.Context, log io.Writer) error {
	data, err := files.DataDir()
	if err != nil {
		return err
	}
	spec, err := kernelspecPath()
	if err != nil {
		return err
	}
	parts := []string{filepath.Dir(spec)}
	if exists(filepath.Join(data, lockName)) {
		lock, err := lockSetup(ctx, data, log)
		if err != nil {
			return err
		}
		defer func() { _ = lock.Close() }()
		parts = append(append(parts, versions(data)...), filepath.Join(data, "env"))
	}
	if slices.ContainsFunc(parts, isHeld) {
		return errors.New("a notebook is still running: shut its kernel down first")
	}
	for _, dir := range parts {
		if exists(dir) {
			if err := remove(dir); err != nil {
				return err
			}
			fmt.Fprintln(log, "removed", dir)
		}
	}
	for _, name := range []string{"tools", "releases", lockName, ""} {
		_ = os.Remove(filepath.Join(data, name)) // a folder stays if it has files of the user's
	}
	return nil
}
