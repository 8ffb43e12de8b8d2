package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uintlab/uintlab/uint"
)

// defaultLimit is for an instance whose list gives no time limit.
const defaultLimit = 180 * time.Second

// Runner says how instances are run.
type Runner struct {
	Worker  []string      // the command line of a process that calls Work
	Root    string        // the folder that the list's paths start from
	Limit   time.Duration // if not zero, it replaces the list's limits
	Threads int           // zero for all cores

	Resumed   func(rows int)                           // called if results were there already
	Began     func(in Instance, done, total int)       // called before each instance
	Undecided func(in Instance, verdict, cause string) // called for each unknown or error row
}

// Run verifies the instances that have no verdict in the file out, adding a row
// as each ends, and returns all the file's rows. Error rows are tried again.
func (r Runner) Run(ctx context.Context, list []Instance, out string) ([]Row, error) {
	if info, err := os.Lstat(out); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file, which results must go to", out)
	}
	j, err := openJournal(out)
	if err != nil {
		return nil, err
	}
	defer j.close()
	rows, err := readRows(out)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rows, todo := match(list, slices.DeleteFunc(rows, func(row Row) bool { return row.Verdict == Error }))
	if len(rows) > 0 {
		r.Resumed(len(rows))
	}
	if err := saveRows(out, rows); err != nil {
		return nil, err
	}
	j.moveBegunLast(todo)
	w := &worker{command: r.Worker}
	defer w.stop()
	for i, in := range todo {
		r.Began(in, len(list)-len(todo)+i, len(list))
		j.begin(in)
		row, err := r.row(ctx, w, in)
		if err == nil {
			err = appendRow(out, row)
		}
		if err != nil {
			return rows, fmt.Errorf("%w; the same command goes on from here", err)
		}
		rows = append(rows, row)
	}
	rows, _ = match(list, rows)
	return rows, saveRows(out, rows)
}

func appendRow(path string, row Row) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(writeRows(file, row), file.Close())
}

// row returns an error only if the run cannot go on.
func (r Runner) row(ctx context.Context, w *worker, in Instance) (Row, error) {
	model, err := OneModel(in.ONNX)
	if err = cmp.Or(in.Fault, err); err != nil {
		r.Undecided(in, Error, err.Error())
		return Row{in.filePair(), Error, 0}, nil
	}
	var a answer
	var took time.Duration
	err = w.ready()
	if err == nil {
		a, took = w.ask(ctx, task{r.locate(model), r.locate(in.VNNLIB), cmp.Or(r.Limit, in.Limit, defaultLimit), r.Threads})
	}
	if ctx.Err() != nil {
		return Row{}, errors.New("interrupted")
	}
	if a.Cause != "" {
		r.Undecided(in, a.Verdict, a.Cause)
	}
	return Row{in.filePair(), a.Verdict, took.Seconds()}, err
}

// Word spells an outcome as the competition does.
func Word(o uint.Outcome) string {
	switch {
	case o.Verdict == uint.Violated:
		return Sat
	case o.Verdict != uint.Unknown:
		return Unsat
	case o.Reason == uint.TimedOut:
		return Timeout
	}
	return Unknown
}

// locate also tries the name with backslashes made slashes, and with or without .gz,
// since the competition's lists name files as they are once unpacked.
func (r Runner) locate(name string) string {
	var tried []string
	for _, path := range []string{name, strings.ReplaceAll(name, `\`, "/")} {
		if !filepath.IsAbs(path) {
			path = filepath.Join(r.Root, path)
		}
		tried = append(tried, path, path+".gz", strings.TrimSuffix(path, ".gz"))
	}
	return tried[max(0, slices.IndexFunc(tried, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}))]
}
