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

// DefaultLimit is for an instance whose list gives no time limit.
const DefaultLimit = 180 * time.Second

// Runner says how instances are run.
type Runner struct {
	Root    string        // the folder that the list's paths start from
	Limit   time.Duration // if not zero, it replaces the list's limits
	Threads int           // zero for all cores

	Resumed func(rows int)                     // called if results were there already
	Began   func(in Instance, done, total int) // called before each instance
	Failed  func(in Instance, cause error)     // called for each error row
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
	j.suspectsLast(todo)
	for i, in := range todo {
		r.Began(in, len(list)-len(todo)+i, len(list))
		j.begin(in)
		row := r.row(ctx, in)
		if ctx.Err() != nil {
			return rows, errors.New("interrupted; the same command goes on from here")
		}
		if err := appendRow(out, row); err != nil {
			return rows, err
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
	return errors.Join(writeRows(file, row), file.Close())
}

func (r Runner) row(ctx context.Context, in Instance) Row {
	start := time.Now()
	verdict, err := r.decide(ctx, in)
	seconds := time.Since(start).Seconds()
	if err != nil && ctx.Err() == nil {
		verdict = Error
		r.Failed(in, err)
	}
	return Row{in.files(), verdict, seconds}
}

// decide reads both files afresh, within the time limit.
func (r Runner) decide(ctx context.Context, in Instance) (verdict string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in uintlab: %v", cause)
		}
	}()
	if in.Fault != nil {
		return "", in.Fault
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.Limit, in.Limit, DefaultLimit))
	defer cancel()
	model, err := OneModel(in.ONNX)
	if err != nil {
		return "", err
	}
	m, err := Load(ctx, r.locate(model))
	if errors.Is(err, context.DeadlineExceeded) {
		return Timeout, nil
	} else if err != nil {
		return "", err
	}
	result, err := uint.Verify(m, uint.Spec(r.locate(in.VNNLIB)),
		uint.NoMargin(), uint.Context(ctx), uint.Threads(r.Threads), uint.TimeLimit(0))
	if err != nil {
		return "", err
	}
	return Word(result.Outcome), nil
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

// locate also tries the name with Windows' slashes turned, and gzipped or not,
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
