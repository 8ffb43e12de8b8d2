package translate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Build compiles and links a program to the file out, with the compiled packages that checking it has found.
// That saves a third of a cell's time, which go build would spend on finding them again. It takes only the plain
// case. After an error, which is no mistake of the cell's, go build can still make the program.
func (n *Notebook) Build(p *Program, out string) error {
	if runtime.GOOS != "linux" || len(n.Packages.usersFiles()) > 0 || strings.Contains(p.Source, "//go:embed") {
		return errors.ErrUnsupported
	}
	var packages strings.Builder
	for path, file := range n.Packages.exports {
		if file != "" {
			fmt.Fprintf(&packages, "packagefile %s=%s\n", path, file)
		}
	}
	source, list, archive := out+".go", out+".importcfg", out+".a"
	if err := cmp.Or(os.WriteFile(source, []byte(p.Source+Main), 0o600), os.WriteFile(list, []byte(packages.String()), 0o600)); err != nil {
		return err
	}
	if err := n.Packages.tool("compile", "-p=main", "-complete", "-dwarf=false", "-importcfg", list, "-pack", "-o", archive, source); err != nil {
		return err
	}
	return n.Packages.tool("link", "-s", "-importcfg", list, "-o", out, archive)
}

// tool runs the compiler or the linker, which is quicker if it collects no garbage.
func (p *Packages) tool(name string, args ...string) error {
	if p.tools == "" {
		dir, err := p.goCommand("env", "GOTOOLDIR")
		if err != nil {
			return err
		}
		p.tools = strings.TrimSpace(dir)
	}
	cmd := exec.CommandContext(p.ctx, filepath.Join(p.tools, name), args...)
	cmd.Env = append(cmd.Environ(), "GOGC=off", "GOMEMLIMIT=1GiB")
	return cmd.Run()
}
