// Package atomicfile writes a file so that readers see all of it or none,
// whatever other processes do and however this one ends.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write makes path hold what fill writes, and makes its folder if need be.
// If fill fails, a file that was at path stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	return WriteChecked(path, fill, func(string) error { return nil })
}

// WriteChecked is Write, except that check must first accept the finished
// file, which it finds under a temporary name.
func WriteChecked(path string, fill func(io.Writer) error, check func(temporary string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	buffer := bufio.NewWriterSize(file, 1<<16)
	if err = fill(buffer); err == nil {
		err = errors.Join(buffer.Flush(), file.Chmod(0o644))
	}
	if closing := file.Close(); err == nil {
		err = closing
	}
	if err == nil {
		err = check(file.Name())
	}
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// WriteBytes makes path hold data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
