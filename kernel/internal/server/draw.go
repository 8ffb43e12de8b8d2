package server

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
	"github.com/uintlab/uintlab/kernel/internal/snapshot"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

// Linking the plots would take a quarter of a cell's time. So a cell that ends in one of the library's
// results only saves it, and the server's own program draws it, in a process that may fail alone.

// Draw writes the card of the result that a cell has saved in a file, as JSON by MIME type.
func Draw(file string, out io.Writer) error {
	var result any
	everyKind := snapshot.Linked{"": uint.LoadResult}
	if _, err := snapshot.Load(file, snapshot.Variables{cellrun.ResultVariable: &result}, everyKind); err != nil {
		return err
	}
	html, text, ok := viz.Render(result)
	if !ok {
		return errors.New("the cell's result is not of this version of the library")
	}
	return json.NewEncoder(out).Encode(map[string]string{"text/html": html, "text/plain": text})
}

// draw replaces an outcome's text with its card.
func (e *execution) draw(outcome *cellrun.Outcome) {
	ctx := e.ctx
	if ctx.Err() != nil { // an interrupted cell still shows what it has
		ctx = e.alive
	}
	self, _ := os.Executable() // without it the command fails
	output, err := exec.CommandContext(ctx, self, "kernel", "--draw", outcome.ResultFile).Output()
	if err != nil || json.Unmarshal(output, &outcome.Result) != nil {
		e.print("stderr", "the result could not be drawn; viz.Show draws it in the cell itself\n")
	}
}
