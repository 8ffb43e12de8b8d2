package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/progress"
)

// The content goes to a draft beside the file, which is then renamed.
const draftPrefix = ".uintlab-draft-"

// A WriteError is a failure of the place that is written to, and not of the content's source.
type WriteError struct {
	Path string
	Err  error
}

func (e *WriteError) Error() string { return e.Path + " cannot be written: " + e.Err.Error() }

func (e *WriteError) Unwrap() error { return e.Err }

// Write makes path hold what fill writes, and makes its folder if need be. Readers see all of it or none.
// If it fails, as it does in a cell that was interrupted, a file that was at path stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	return WriteChecked(path, fill, func(string) error { return nil })
}

// WriteBytes makes path hold data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteChecked is Write, except that check must first accept the finished draft.
func WriteChecked(path string, fill func(io.Writer) error, check func(draft string) error) error {
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	draft, err := newDraft(target)
	if err != nil {
		return &WriteError{path, err}
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	buffer := bufio.NewWriterSize(draftWriter{draft, path}, 1<<16)
	err = fill(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	// A power cut must not swap an old file for an empty one. A new file has nothing to lose,
	// and syncing each one would make a benchmark of many files several times slower to write.
	if _, absent := os.Stat(target); err == nil && absent == nil {
		err = writeError(path, draft.Sync())
	}
	if err := cmp.Or(err, writeError(path, draft.Close())); err != nil {
		return err
	}
	if err := check(draft.Name()); err != nil {
		return err
	}
	if progress.Context().Err() != nil { // the content may be an unfinished result
		return &WriteError{path, errors.New("the cell was interrupted")}
	}
	return writeError(path, os.Rename(draft.Name(), target))
}

// newDraft gives the draft no permission that the file which it replaces lacks.
func newDraft(target string) (*os.File, error) {
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(target); err == nil && !old.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	} else if err == nil {
		mode = old.Mode().Perm()
	}
	dir := filepath.Dir(target)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	draft, err := os.OpenFile(filepath.Join(dir, draftPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return draft, errors.Unwrap(err)
}

type draftWriter struct {
	draft *os.File
	path  string
}

func (w draftWriter) Write(p []byte) (int, error) {
	n, err := w.draft.Write(p)
	return n, writeError(w.path, err)
}

// writeError puts the user's name for the file in place of the draft's.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return &WriteError{path, cmp.Or(errors.Unwrap(err), err)}
}

// SweepDrafts deletes the drafts that killed processes left in dir. One that has not
// grown for an hour has no writer.
func SweepDrafts(dir string) {
	entries, _ := os.ReadDir(dir) // a draft that is missed costs only space
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
