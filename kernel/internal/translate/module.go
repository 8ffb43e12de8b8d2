package translate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// module is the path of the library's module.
const module = "github.com/uintlab/uintlab"

// WriteModule makes the cells' module need just what the library needs, so that
// it builds with no network. Its path lets it import the internal packages of the kernel and the library.
func WriteModule(dir, library string) error {
	mod, err := os.ReadFile(filepath.Join(library, "go.mod"))
	if err != nil {
		return err
	}
	sum, err := os.ReadFile(filepath.Join(library, "go.sum"))
	if err != nil {
		return err
	}
	text := strings.Replace(string(mod), "module "+module, "module "+module+"/kernel/notebook", 1)
	text += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, library)
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(text), 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), sum, 0o600),
	)
}
