package front

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/kernel/compose"
)

// openNotebook prepares GoNB's folder, which is inside dir.
func (k *kernel) openNotebook(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "gonb_") {
			k.module = filepath.Join(dir, entry.Name())
		}
	}
	if k.module == "" {
		return errors.New("GoNB has made no folder")
	}
	k.values = filepath.Join(dir, "values")
	if err := errors.Join(os.Mkdir(k.values, 0o700), k.writeModule()); err != nil {
		return err
	}
	k.notebook = compose.New(compose.NewPackages(k.module), k.values)
	k.notebook.Packages.WarmUp(ctx)
	// The front fetches modules itself, when one is missing. Without symbols, linking takes half as long.
	return k.tell(ctx, "%noautoget\n%goflags -buildvcs=false -ldflags=-s")
}

// writeModule makes the cells' module need just what the library needs, so that
// it builds with no network. Its path lets it import the library's internal packages.
func (k *kernel) writeModule() error {
	library := k.inst.Library()
	mod, err := os.ReadFile(filepath.Join(library, "go.mod"))
	if err != nil {
		return err
	}
	sum, err := os.ReadFile(filepath.Join(library, "go.sum"))
	if err != nil {
		return err
	}
	text := strings.Replace(string(mod), "module "+compose.Module, "module "+compose.Module+"/notebook", 1)
	text += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", compose.Module, library)
	return errors.Join(
		os.WriteFile(filepath.Join(k.module, "go.mod"), []byte(text), 0o600),
		os.WriteFile(filepath.Join(k.module, "go.sum"), sum, 0o600),
	)
}

// tell gives GoNB magics whose output the user does not see.
func (k *kernel) tell(ctx context.Context, magics string) error {
	_, err := k.gonb.ask(ctx, "execute_request", executeRequest(magics, false), nil)
	return err
}

// executeRequest is silent and outside the history, as the front counts and announces cells.
func executeRequest(code string, allowStdin bool) content {
	return content{"code": code, "silent": true, "store_history": false, "allow_stdin": allowStdin}
}
