package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// kernelName is what notebooks call the kernel.
const kernelName = "uintlab"

// kernelspecPath is in the user's own Jupyter folder, where every Jupyter looks.
func kernelspecPath() (string, error) {
	data := os.Getenv("JUPYTER_DATA_DIR")
	if data == "" {
		user, err := os.UserHomeDir()
		switch xdg := os.Getenv("XDG_DATA_HOME"); {
		case xdg != "" && runtime.GOOS != "darwin":
			data = filepath.Join(xdg, "jupyter")
		case err != nil:
			return "", fmt.Errorf("there is no home folder (%w): set JUPYTER_DATA_DIR", err)
		case runtime.GOOS == "darwin":
			data = filepath.Join(user, "Library", "Jupyter")
		default:
			data = filepath.Join(user, ".local", "share", "jupyter")
		}
	}
	return filepath.Abs(filepath.Join(data, "kernels", kernelName, "kernel.json"))
}

func (inst *Installation) kernelspec() []byte {
	spec, _ := json.MarshalIndent(map[string]any{ // strings always encode
		"display_name": "UINT Lab (Go)",
		"language":     "go",
		"argv": []string{
			inst.command(), "kernel", "--go", inst.Go, "--tools", inst.Tools, "--release", inst.Release, "{connection_file}",
		},
		"interrupt_mode": "message",
		"env": map[string]string{
			"UINTLAB_HOME":        strings.ReplaceAll(inst.data, "$", "$$"), // Jupyter expands $NAME
			resource.MallocArenas: "1",                                      // GoNB and the cells inherit it
		},
	}, "", "  ")
	return append(spec, '\n')
}

func (inst *Installation) isRegistered(path string) bool {
	spec, err := os.ReadFile(path)
	return err == nil && bytes.Equal(spec, inst.kernelspec())
}

func (inst *Installation) register() error {
	path, err := kernelspecPath()
	if err != nil || inst.isRegistered(path) {
		return err
	}
	if err := files.WriteBytes(path, inst.kernelspec()); err != nil {
		return fmt.Errorf("the kernel cannot be registered (JUPYTER_DATA_DIR chooses another folder): %w", err)
	}
	return nil
}
