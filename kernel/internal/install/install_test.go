package install

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/uintlab/uintlab"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
}

// A stand-in's step notes its name, and runs $DO if that name is $AT.
const stepFunction = `step() { echo "$1" >>"$ROOT/steps"; [ "$1" != "$AT" ] || eval "$DO"; }
`

// The stand-ins write half of what they make before their step, and half after it.
const (
	standInGo = "#!/bin/sh\n" + stepFunction + `case "$*" in
env*) printf '%s\n%s\n' "$ROOT" "${GO_VERSION:-go1.26.0}" ;;
list*) [ ! -e "$ROOT/no-modules" ] ;;
*./...) step library; /bin/rm -f "$ROOT/no-modules" ;;
*cmd/uintlab) : >../uintlab; step command ;;
*tool) : >gonb; step tools ;;
esac`
	standInPython = "#!/bin/sh\n" + stepFunction + `bin=${0%/*}
case "$*" in
*find_spec*) [ -e "$bin/has-jupyter" ] ;;
*venv.main*) /bin/mkdir -p "$3/bin"; /bin/cp "$0" "$3/bin/python"; step venv ;;
*jupyterlab==*) : >"$bin/has-jupyter"; step jupyterlab ;;
*z3-solver==*) /bin/cp "$0" "$bin/z3"; step z3-solver ;;
esac`
)

// standIns puts scripts on PATH in place of go, a Python with JupyterLab, and z3.
func standIns(t *testing.T) (root string) {
	root = filepath.Join(t.TempDir(), `it's "hère"`)
	for name, script := range map[string]string{"go": standInGo, "python3": standInPython, "has-jupyter": "", "z3": "#!/bin/sh"} {
		write(t, filepath.Join(root, "bin", name), script)
	}
	t.Setenv("ROOT", root)
	t.Setenv("GO_VERSION", "")
	t.Setenv("UINTLAB_Z3", "")
	t.Setenv("PATH", filepath.Join(root, "bin"))
	t.Setenv("UINTLAB_HOME", filepath.Join(root, "home"))
	t.Setenv("JUPYTER_DATA_DIR", filepath.Join(root, "jupyter"))
	return root
}

func steps(root string) string {
	text, _ := os.ReadFile(filepath.Join(root, "steps"))
	return string(text)
}

func sources(version string) fs.FS { return fstest.MapFS{"go.mod": {Data: []byte(version)}} }

func install(t *testing.T, version string) *Installation {
	t.Helper()
	inst, err := Install(context.Background(), sources(version), io.Discard)
	if err != nil {
		t.Error(err)
	}
	return inst
}

func TestAFailedSetUpIsFinishedOnce(t *testing.T) {
	root := standIns(t)
	t.Setenv("AT", "tools")
	t.Setenv("DO", "echo no space left on device; exit 1")
	_, err := Install(context.Background(), sources("1"), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "no space left") || exists(filepath.Join(root, "jupyter")) {
		t.Fatalf("a half-made kernel was registered; error %v", err)
	}
	t.Setenv("AT", "")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { install(t, "1") })
	}
	group.Wait()
	if wantReady(t, "afterwards", "1"); steps(root) != "library\ncommand\ntools\ntools\n" {
		t.Errorf("the steps were:\n%s", steps(root))
	}
}

func TestAnUpgradeSparesWhatIsInUse(t *testing.T) {
	standIns(t)
	first := install(t, "1")
	hold, err := Hold(first.Release)
	if err != nil {
		t.Fatal(err)
	}
	if install(t, "2"); !first.hasRelease() || hold.Close() != nil {
		t.Error("a running kernel lost its library")
	}
	if install(t, "2"); exists(first.Release) {
		t.Error("the old release stayed")
	}
}

func TestUninstallRemovesOnlyWhatWasInstalled(t *testing.T) {
	root := standIns(t)
	install(t, "1")
	theirs := []string{"home/tools/mine/notes", "jupyter/kernels/python3/kernel.json"}
	for _, name := range theirs {
		write(t, filepath.Join(root, name), "")
	}
	if err := Uninstall(context.Background(), io.Discard); err != nil {
		t.Fatal(err)
	}
	var left []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "bin/") && name != "steps" {
			left = append(left, name)
		}
		return err
	})
	if err != nil || strings.Join(left, " ") != strings.Join(theirs, " ") {
		t.Errorf("left %q, error %v", left, err)
	}
}

func TestWithoutGoTheAdviceIsToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if findings := Examine(context.Background(), sources("1")); findings[0].OK || !strings.Contains(findings[0].Detail, "install Go 1.26") {
		t.Errorf("%+v", findings)
	}
}

func TestEditedNotebooksAreNeverOverwritten(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.ipynb"), "edited")
	copied, err := copyMissing(fstest.MapFS{"a.ipynb": {Data: []byte("new")}, "course/b.ipynb": {}}, dir)
	text, _ := os.ReadFile(filepath.Join(dir, "a.ipynb"))
	if err != nil || string(text) != "edited" || len(copied) != 1 || !exists(filepath.Join(dir, "course", "b.ipynb")) {
		t.Errorf("copied %q, a.ipynb is %q, error %v", copied, text, err)
	}
}

func TestCheckNamesTheFile(t *testing.T) {
	dir := t.TempDir()
	good, twin, bad := filepath.Join(dir, "a.ipynb"), filepath.Join(dir, "b", "a.ipynb"), filepath.Join(dir, "c.ipynb")
	write(t, good, `{"cells": []}`)
	write(t, twin, `{"cells": []}`)
	write(t, bad, "package main")
	for path, want := range map[string]string{twin: "would both be written", bad: "is not a notebook", dir + "/d": "no such file"} {
		if err := (Job{Notebooks: []string{good, path}}).Check(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v, want %q", path, err, want)
		}
	}
}

// A package that cells can import, and the command does not embed, would be missing from notebooks.
func TestEveryLibraryIsEmbedded(t *testing.T) {
	const module = "github.com/uintlab/uintlab"
	output, err := exec.Command("go", "list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}/{{index .GoFiles 0}}{{end}}`, module+"/...").Output()
	if err != nil || len(output) == 0 {
		t.Fatal("go list:", err)
	}
	for _, file := range strings.Fields(string(output)) {
		if _, err := fs.Stat(uintlab.Source(), strings.TrimPrefix(file, module+"/")); err != nil {
			t.Errorf("source.go does not embed %s", file)
		}
	}
}
