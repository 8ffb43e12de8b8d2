package front

import (
	"context"
	"errors"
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
	if err := errors.Join(os.Mkdir(k.values, 0o700), compose.WriteModule(k.module, k.inst.Library())); err != nil {
		return err
	}
	k.notebook = compose.New(compose.NewPackages(k.module), k.values)
	k.warming.Go(func() { k.notebook.Packages.WarmUp(ctx) })
	// The front fetches modules itself, when one is missing. Without symbols, linking takes half as long.
	return k.tell(ctx, "%noautoget\n%goflags -buildvcs=false -ldflags=-s")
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
