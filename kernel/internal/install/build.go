package install

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const leastGo = "go1.26"

var (
	//go:embed tools.mod
	toolsMod string
	//go:embed tools.sum
	toolsSum string
)

// findGo returns the go program and its version. It asks for the toolchain's
// own folder, since what is on PATH may be a shim that Jupyter does not see.
func findGo(ctx context.Context) (program, goVersion string, err error) {
	advice := fmt.Sprintf("install Go %s or later from https://go.dev/dl", leastGo[2:])
	if _, err := exec.LookPath("go"); err != nil {
		return "", "", fmt.Errorf("there is no go program on PATH, and cells are compiled with it: %s", advice)
	}
	// Inside a module that needs a newer Go, an older go hands over to that one.
	dir, err := os.MkdirTemp("", "uintlab-")
	if err != nil {
		return "", "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(toolsMod), 0o644); err != nil {
		return "", "", err
	}
	cmd := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOVERSION")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", "", fmt.Errorf("go does not run (%s): %s", lastLines(failed.Stderr, 1), advice)
	} else if err != nil {
		return "", "", err
	}
	root, goVersion, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if version.IsValid(goVersion) && version.Compare(goVersion, leastGo) < 0 {
		return "", "", fmt.Errorf("%s is too old: %s", goVersion, advice)
	}
	return filepath.Join(root, "bin", "go"), goVersion, nil
}

func (inst *Installation) hasGoNB() bool {
	return isReady(inst.Tools) && exists(filepath.Join(inst.Tools, "gonb"))
}

func (in *installer) buildTools(ctx context.Context) error {
	if in.hasGoNB() {
		return nil
	}
	return in.remake(ctx, in.Tools, "building GoNB", func() error {
		for name, text := range map[string]string{"go.mod": toolsMod, "go.sum": toolsSum} {
			if err := os.WriteFile(filepath.Join(in.Tools, name), []byte(text), 0o644); err != nil {
				return err
			}
		}
		return in.run(ctx, in.Tools, in.Go, "build", "-mod=readonly", "-buildvcs=false", "-ldflags=-s", "-o", "./", "tool")
	})
}

// Library returns the folder of the sources that cells are built against.
func (inst *Installation) Library() string { return filepath.Join(inst.Release, "library") }

// shipped returns the path of one of this package's files in the release.
func (inst *Installation) shipped(name ...string) string {
	return filepath.Join(inst.Library(), "kernel", "internal", "install", filepath.Join(name...))
}

func (inst *Installation) command() string { return filepath.Join(inst.Release, "uintlab") }

func (inst *Installation) hasRelease() bool {
	return isReady(inst.Release) && exists(inst.command()) && exists(filepath.Join(inst.Library(), "go.mod"))
}

// CellFlags are those with which the packages for cells are compiled. Debugging information, and the C library
// that net and os/user would bring, each make up a tenth of the linker's time.
func CellFlags() []string {
	flags := []string{"-buildvcs=false", "-gcflags=all=-dwarf=false"}
	if runtime.GOOS == "linux" { // elsewhere only the C library can look all names up
		flags = append(flags, "-tags=netgo,osusergo")
	}
	return flags
}

// buildRelease unpacks the sources and builds the command from them. That also
// fetches and compiles all that a cell can link, so cells need no network.
func (in *installer) buildRelease(ctx context.Context) error {
	build := append([]string{"build", "-mod=readonly"}, CellFlags()...)
	if in.hasRelease() { // kernels may be running on it, so it stays whatever happens
		if in.hasModules(ctx) || ctx.Err() != nil {
			return nil
		}
		return in.step("fetching the library's modules again", func() error { return in.run(ctx, in.Library(), in.Go, append(build, "./...")...) })
	}
	return in.remake(ctx, in.Release, "building the kernel and its library", func() error {
		if _, err := copyMissing(in.source, in.Library()); err != nil {
			return err
		}
		if err := in.run(ctx, in.Library(), in.Go, append(build, "./...")...); err != nil {
			return err
		}
		return in.run(ctx, in.Library(), in.Go, append(build, "-ldflags=-s", "-o", in.command(), "./cmd/uintlab")...)
	})
}

// eachSource visits the files that a release has: all but the tests.
func eachSource(source fs.FS, visit func(name string, content []byte) error) error {
	return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		content, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		return visit(name, content)
	})
}

func fingerprint(source fs.FS) (string, error) {
	hash := sha256.New()
	err := eachSource(source, func(name string, content []byte) error {
		if strings.HasPrefix(name, "notebooks/") { // the kernel does not depend on them
			return nil
		}
		fmt.Fprintf(hash, "%q %d\n", name, len(content))
		_, err := hash.Write(content)
		return err
	})
	return string(hash.Sum(nil)), err
}
