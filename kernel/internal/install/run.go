package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/internal/support/notebook"
)

// A Parameter sets a variable of a notebook, as in papermill.
type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Raw   bool   `json:"raw"` // the value is a string even if it reads as a number
}

// A Job is a list of notebooks to execute.
type Job struct {
	Notebooks  []string    `json:"notebooks"`
	Out        string      `json:"out"`  // the folder for the executed copies
	HTML       bool        `json:"html"` // also export each as a page
	YAML       []string    `json:"yaml"` // mappings of parameters; later ones win
	Parameters []Parameter `json:"parameters"`
}

// Check finds the mistakes in j that show without Jupyter.
func (j Job) Check() error {
	byName := map[string]string{}
	for _, path := range j.Notebooks {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var notebook struct{ Cells []json.RawMessage }
		if err := json.Unmarshal(text, &notebook); err != nil {
			return fmt.Errorf("%s is not a notebook: %w", path, err)
		} else if notebook.Cells == nil {
			return fmt.Errorf("%s is not a notebook: it has no cells", path)
		}
		name := filepath.Base(path)
		if other, ok := byName[name]; ok {
			return fmt.Errorf("%s and %s would both be written to %s", other, path, filepath.Join(j.Out, name))
		}
		byName[name] = path
	}
	return nil
}

// Run executes the job's notebooks through Jupyter, each up to its first cell
// that fails, and reports on each to log.
func (inst *Installation) Run(ctx context.Context, j Job, log io.Writer) error {
	if err := os.MkdirAll(j.Out, 0o755); err != nil {
		return err
	}
	request, _ := json.Marshal(j) // strings and flags always encode
	cmd := inst.python(ctx, "-B", inst.shipped("run", "execute.py"))
	cmd.Env = append(cmd.Environ(), notebook.Unattended+"=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request), log, log
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case err != nil:
		return errors.New("not every notebook ran to its end and was saved")
	}
	return nil
}
