// Package install installs what the kernel needs, checks it, removes it, and
// starts Jupyter on it.
//
// Everything but the kernelspec lives in [files.DataDir]:
//
//	tools/HASH/     GoNB
//	releases/HASH/  this project's sources, and the command built from them
//	env/            JupyterLab and z3, where the user has none
//	setup.lock
//
// Each part is a folder whose last file is a marker. A part without its marker
// is made again, so a set-up that was killed leaves nothing half-made in use. A
// part that works is never emptied. HASH covers all that a part is made from, so
// no release of the project has to read another's.
package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/uintlab/uintlab/internal/support/files"
)

const (
	marker   = "uintlab-ready"
	lockName = "setup.lock"
)

// An Installation names the parts that the kernel runs on.
type Installation struct {
	Go      string // the go program
	Tools   string // the folder of gonb
	Release string // the folder of the library's sources and the command
	Python  string // an interpreter that has JupyterLab

	source fs.FS
	data   string
}

// An installer carries out one set-up, with the lock held.
type installer struct {
	*Installation
	lock *os.File
	mu   sync.Mutex // guards log
	log  io.Writer
}

// Install sets up whatever is missing for the project in source, and says on
// log what it is doing. A second set-up at the same time waits for the first.
func Install(ctx context.Context, source fs.FS, log io.Writer) (*Installation, error) {
	inst, err := plan(ctx, source)
	if err != nil {
		return nil, err
	}
	if exists(inst.env()) && !isReady(inst.env()) && !exists(filepath.Join(inst.data, lockName)) {
		return nil, fmt.Errorf("%s is not uintlab's, and would be replaced: set UINTLAB_HOME to a folder of its own", inst.env())
	}
	lock, err := lockSetup(ctx, inst.data, log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	in := &installer{Installation: inst, lock: lock, log: log}

	python := make(chan error, 1)
	go func() { python <- in.providePython(ctx) }()
	err = in.buildRelease(ctx)
	if err == nil {
		err = in.buildTools(ctx)
	}
	err = errors.Join(err, <-python)
	if ctx.Err() != nil {
		return nil, errors.New("the set-up was interrupted; running it again finishes it")
	} else if err != nil {
		return nil, err
	}
	if err := inst.register(); err != nil {
		return nil, err
	}
	inst.prune()
	return inst, nil
}

// plan says where the parts belong, whether or not they are there.
func plan(ctx context.Context, source fs.FS) (*Installation, error) {
	data, err := files.DataDir()
	if err != nil {
		return nil, err
	}
	goProgram, goVersion, err := findGo(ctx)
	if err != nil {
		return nil, err
	}
	sources, err := fingerprint(source)
	if err != nil {
		return nil, err
	}
	// The command reads what the compiler writes, so a new Go needs a new one.
	return &Installation{
		Go:      goProgram,
		Tools:   filepath.Join(data, "tools", shortHash(goVersion, toolsMod, toolsSum)),
		Release: filepath.Join(data, "releases", shortHash(goVersion, sources)),
		source:  source,
		data:    data,
	}, nil
}

var isHash = regexp.MustCompile(`^[0-9a-f]{12}$`)

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:6])
}

func isReady(dir string) bool { return exists(filepath.Join(dir, marker)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// remake empties dir, lets fill make its contents, and marks it as ready.
func (in *installer) remake(ctx context.Context, dir, what string, fill func() error) error {
	if ctx.Err() != nil { // an interrupt makes the check of a working part fail too
		return ctx.Err()
	}
	return in.step(what, func() error {
		if err := remove(dir); err != nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := fill(); err != nil {
			return err
		}
		return files.WriteBytes(filepath.Join(dir, marker), nil)
	})
}

func (in *installer) step(what string, work func() error) error {
	in.mu.Lock()
	fmt.Fprintln(in.log, what, "...")
	in.mu.Unlock()
	if err := work(); err != nil {
		return fmt.Errorf("%s failed: %w", what, err)
	}
	return nil
}

// remove deletes a part, its marker first.
func remove(dir string) error {
	if err := os.RemoveAll(filepath.Join(dir, marker)); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// run runs one step in dir. The step inherits the lock, so that if it outlives
// a killed set-up, the next one waits for it.
func (in *installer) run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOOS=", "GOARCH=")
	cmd.ExtraFiles = []*os.File{in.lock}
	cmd.WaitDelay = time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, lastLines(output, 12))
	}
	return nil
}

func lastLines(text []byte, n int) []byte {
	lines := bytes.Split(bytes.TrimSpace(text), []byte("\n"))
	return bytes.Join(lines[max(0, len(lines)-n):], []byte("\n"))
}
