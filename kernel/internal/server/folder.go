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

// These scripts go first on PATH. They spare GoNB what the server has done, or does itself:
// to build the program, to find its imports, and to complete names.
var standIns = map[string]string{
	"go":        `[ "$1 $2" != "build -o" ] || [ ! -e "${0%/*}/../program" ] || exec mv "${0%/*}/../program" "$3"`,
	"goimports": `case $2 in "$GONB_TMP_DIR"/main*.go) exit 0; esac`,
	"gopls":     `[ "$1" != -listen ] || exit 0`,
}

// standInEnd hands any other use to the user's own program.
const standInEnd = `
PATH=${PATH#*"${0%/*}":}
exec "${0##*/}" "$@"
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
	err = cmp.Or(os.Mkdir(f.values(), 0o700), os.Mkdir(f.bin(), 0o700))
	for name, script := range standIns {
		err = cmp.Or(err, os.WriteFile(filepath.Join(f.bin(), name), []byte("#!/bin/sh\n"+script+standInEnd), 0o700))
	}
	if err = cmp.Or(err, f.startJanitor()); err != nil {
		f.remove()
		return nil, err
	}
	return f, nil
}

func (f *folder) values() string { return filepath.Join(f.path, "values") }

// program is where the server builds a cell.
func (f *folder) program() string { return filepath.Join(f.path, "program") }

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
