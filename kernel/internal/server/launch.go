package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/install"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// The server fetches modules itself, when one is missing. Without symbols, linking takes half as long.
var firstSettings = []string{"%noautoget", "%goflags -ldflags=-s " + strings.Join(install.CellFlags(), " ")}

// launch starts a GoNB, and gives it the module and the settings of the one before it.
func (k *kernel) launch(ctx context.Context) error {
	g, err := startGoNB(filepath.Join(k.inst.Tools, "gonb"), k.folder, k.connectionName)
	if err != nil {
		return err
	}
	err = g.connect(ctx, k.askUser, k.forward)
	if err == nil {
		err = k.prepareModule(ctx, g)
	}
	if err != nil {
		g.stop()
		return err
	}
	k.gonb.Store(g)
	return nil
}

func (k *kernel) prepareModule(ctx context.Context, g *gonb) error {
	module, err := g.module()
	if err != nil {
		return err
	}
	if err := translate.WriteModule(module, k.inst.Library()); err != nil {
		return err
	}
	for _, magic := range slices.Concat(firstSettings, k.settings) {
		if _, err := g.ask(ctx, "execute_request", executeRequest(magic, false), nil); err != nil {
			return err
		}
	}
	// The user may have added modules and files. A GoNB that was asked to stop has deleted them.
	files, _ := os.ReadDir(k.module)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), "gonb_") && file.Type()&os.ModeSocket == 0 {
			err = errors.Join(err, os.Rename(filepath.Join(k.module, file.Name()), filepath.Join(module, file.Name())))
		}
	}
	k.module = module
	return err
}

// restartIfStopped replaces a GoNB that has stopped. The server has the notebook's values, so they survive.
func (k *kernel) restartIfStopped(ctx context.Context) error {
	old := k.gonb.Load()
	if old.running.Err() == nil {
		return nil
	}
	if err := k.launch(ctx); err != nil {
		return fmt.Errorf("GoNB, which runs the cells, has stopped and cannot be started (%w). The next cell tries again; earlier values are unchanged", err)
	}
	k.notebook.Packages.MoveTo(k.module)
	k.restartUnreported = k.restartUnreported || !old.reported
	return nil
}

// executeRequest is silent and outside the history, as the server counts and announces cells.
func executeRequest(code string, allowStdin bool) content {
	return content{"code": code, "silent": true, "store_history": false, "allow_stdin": allowStdin}
}
