package server

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// A folder holds all the kernel's temporary files, and only this user can open it.
type folder struct {
	path     string
	launches int       // how often GoNB was started; each start has a folder inside
	janitor  *exec.Cmd // deletes it, even if the server is killed
	inUse    *os.File  // the janitor waits until no process has this open
}

// GoNB gives gopls a process group of its own, which the guard's kill does not
// reach. This script goes before gopls on PATH, and kills it when the guard's input closes.
const goplsWrapper = `#!/bin/sh
[ "$1" != -listen ] || (read -r _ <&4; kill -9 0) &
PATH=${PATH#*"${0%/*}":}
exec gopls "$@"
`

func makeFolder() (*folder, error) {
	parent := os.TempDir()
	// The path of a Unix socket has about 100 bytes at most, and a colon would split PATH.
	if len(parent) > 45 || !filepath.IsAbs(parent) || strings.Contains(parent, ":") {
		parent = "/tmp"
	}
	path, err := os.MkdirTemp(parent, "uintlab-")
	if err != nil {
		return nil, err
	}
	f := &folder{path: path, janitor: exec.Command("/bin/sh", "-c", `read -r _; rm -rf "$1"`, "uintlab-janitor", path)}
	if err := cmp.Or(
		os.Mkdir(f.values(), 0o700), os.Mkdir(f.bin(), 0o700),
		os.WriteFile(filepath.Join(f.bin(), "gopls"), []byte(goplsWrapper), 0o700), f.startJanitor(),
	); err != nil {
		f.remove()
		return nil, err
	}
	return f, nil
}

func (f *folder) values() string { return filepath.Join(f.path, "values") }

func (f *folder) bin() string { return filepath.Join(f.path, "bin") }

func (f *folder) startJanitor() error {
	waiting, inUse, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = waiting.Close() }()
	f.inUse, f.janitor.Stdin, f.janitor.SysProcAttr = inUse, waiting, &syscall.SysProcAttr{Setsid: true}
	return f.janitor.Start()
}

func (f *folder) remove() {
	_ = f.inUse.Close()
	_ = f.janitor.Wait()
	_ = os.RemoveAll(f.path) // if there was no janitor
}
