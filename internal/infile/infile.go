// Package infile opens the files that users name. It unpacks gzip, limits the
// unpacked size, and says what a file is when it is not what was asked for.
package infile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Kind is what a file is expected to hold.
type Kind string

// The kinds.
const (
	Model Kind = "model"
	Spec  Kind = "specification"
)

// Limit is the most bytes that a file may unpack to. Protocol buffers end there too.
const Limit = 1<<31 - 1

// headSize is how much of a file is looked at to tell what it is.
const headSize = 4096

// File is a stream of a file's unpacked bytes.
type File struct {
	content *bufio.Reader
	file    *os.File
	packed  bool
	left    int64
	tooLong error // for reading past what is left
}

// Open opens path, and checks that it is not plainly something other than want.
// Its errors name the file. Those of File.Read leave that to the caller.
func Open(path string, want Kind) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, plain(err))
	}
	f := &File{content: bufio.NewReaderSize(file, headSize), file: file, left: Limit, tooLong: exceeds(Limit)}
	if err := f.start(want); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) start(want Kind) error {
	head, err := f.content.Peek(headSize)
	if bytes.HasPrefix(head, []byte{0x1f, 0x8b}) {
		f.packed = true
		unpacked, failure := gzip.NewReader(bufio.NewReaderSize(f.content, 1<<16))
		if failure != nil {
			return f.explain(failure)
		}
		f.content = bufio.NewReaderSize(unpacked, headSize)
		head, err = f.content.Peek(headSize)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return f.explain(err)
	}
	return mismatch(head, want)
}

// Read implements io.Reader.
func (f *File) Read(p []byte) (int, error) {
	n, err := f.content.Read(p)
	if f.left -= int64(n); f.left < 0 {
		return 0, f.tooLong
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = f.explain(err)
	}
	return n, err
}

// Close implements io.Closer.
func (f *File) Close() error { return f.file.Close() }

func (f *File) explain(err error) error {
	if f.packed {
		return fmt.Errorf("the gzip data is damaged or cut short (%w)", plain(err))
	}
	return plain(err)
}

// plain drops the path from an error of the operating system.
func plain(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// sizes returns the file's size, and a guess at its unpacked size. A gzip file ends with that, but may lie.
func (f *File) sizes() (stored, likely int64) {
	info, err := f.file.Stat()
	if err != nil {
		return 0, 0
	}
	var trailer [4]byte
	if _, err := f.file.ReadAt(trailer[:], info.Size()-4); f.packed && err == nil {
		return info.Size(), min(int64(binary.LittleEndian.Uint32(trailer[:])), 8*info.Size())
	}
	return info.Size(), info.Size()
}

// A packed file that is read whole may unpack to this much, and this many times its own size.
// Weights hardly shrink, so that leaves room, yet a small file cannot ask for much memory.
const (
	unpackedFreely = 128 << 20
	mostGrowth     = 16
)

// Read returns the whole unpacked content of path. Its errors name the file.
func Read(path string, want Kind) ([]byte, error) { return readUpTo(path, want, Limit) }

func readUpTo(path string, want Kind, limit int64) ([]byte, error) {
	f, err := Open(path, want)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	f.left, f.tooLong = limit, exceeds(limit)
	stored, likely := f.sizes()
	if most := unpackedFreely + mostGrowth*stored; f.packed && most < limit {
		f.left, f.tooLong = most, fmt.Errorf("it unpacks to over %d MiB and %d times its size; if that is meant, unpack it first", unpackedFreely>>20, mostGrowth)
	}
	if stored > limit {
		return nil, fmt.Errorf("%s: %w", path, f.tooLong)
	}
	content := bytes.NewBuffer(make([]byte, 0, min(likely, f.left)+bytes.MinRead))
	if _, err := content.ReadFrom(f); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content.Bytes(), nil
}

func exceeds(limit int64) error {
	if limit == Limit {
		return errors.New("the content exceeds the limit of 2 GiB")
	}
	return fmt.Errorf("the content exceeds the limit of %d MiB", limit>>20)
}
