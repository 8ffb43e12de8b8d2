package files

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/uintlab/uintlab/internal/support/resource"
)

// Kind is what a file is expected to hold, in words.
type Kind string

// The kinds that have checks of their own. Any other is plain text.
const (
	Model Kind = "model" // in a binary format
	NNet  Kind = "model in the .nnet format"
	Spec  Kind = "specification"
	Table Kind = "table in CSV, .npy or .npz"
)

// The most bytes that a file may hold.
const (
	// Limit is for a Model, a Spec or a Table. Protocol buffers end there too.
	Limit = 1<<31 - 1
	// smallLimit is for the other kinds. Gzip and pipes, whose length shows only
	// at their end, keep to it too, so that a refusal comes soon and takes little memory.
	smallLimit = 256 << 20
	// mostGrowth is the ratio by which a gzipped model may unpack beyond smallLimit. Weights hardly compress.
	mostGrowth = 4
	// sparseLimit is for a gzipped model that is mostly zeros, and whose trailer gives its length.
	sparseLimit = 1 << 30
	// deflateGrowth is the most by which gzip can unpack.
	deflateGrowth = 1032
)

// headSize is how much of a file is looked at to tell what it is.
const headSize = 4096

// File is a stream of a file's unpacked bytes.
type File struct {
	content *bufio.Reader
	file    *os.File
	packed  bool
	likely  int64 // a guess at the content's length
	left    int64 // the bytes that may still be read
	tooLong error // the error for reading more than that
}

// Open opens path and unpacks gzip. It refuses a file that is plainly too long, or of another kind than want.
// Its errors name the file. Those of File.Read leave that to the caller.
func Open(path string, want Kind) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	f := &File{content: bufio.NewReaderSize(file, headSize), file: file}
	err = f.start(want)
	if err == nil {
		err = f.measure(want)
	}
	if err != nil {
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

// measure sets the limit, and applies it at once if the file's length can be told.
func (f *File) measure(want Kind) error {
	info, err := f.file.Stat()
	if err != nil {
		return withoutPath(err)
	}
	f.left, f.tooLong = smallLimit, fmt.Errorf("the content exceeds the limit of %d MiB", smallLimit>>20)
	switch {
	case want != Model && want != Spec && want != Table:
	case !info.Mode().IsRegular():
		f.tooLong = fmt.Errorf("%w for a pipe; save it as a file first", f.tooLong)
	case f.packed && mostGrowth*info.Size() < Limit:
		f.left = max(smallLimit, mostGrowth*info.Size())
		most := map[Kind]int{Model: sparseLimit, Spec: smallLimit, Table: smallLimit}[want]
		f.tooLong = fmt.Errorf("it unpacks to over %d MiB and %d times its size, or to more than it says; if that is meant, unpack it first", most>>20, mostGrowth)
	default:
		f.left, f.tooLong = Limit, errors.New("the content exceeds the limit of 2 GiB")
	}
	f.likely = info.Size()
	if f.likely > f.left {
		return f.tooLong
	}
	if f.packed && info.Mode().IsRegular() {
		return f.checkTrailer(info.Size(), want)
	}
	return nil
}

// checkTrailer reads the unpacked length, modulo 4 GiB, with which a gzip file ends.
// A file that was cut short ends with any number.
func (f *File) checkTrailer(size int64, want Kind) error {
	var trailer [4]byte
	if _, err := f.file.ReadAt(trailer[:], size-int64(len(trailer))); err != nil {
		return withoutPath(err)
	}
	f.likely = int64(binary.LittleEndian.Uint32(trailer[:]))
	switch {
	case f.likely <= f.left:
		return nil
	case want == Model && f.likely <= min(sparseLimit, deflateGrowth*size):
		f.left = f.likely
		return nil
	case mostGrowth*size > smallLimit: // finding out would take seconds
		return fmt.Errorf("the gzip data is cut short, or else %w", f.tooLong)
	}
	if _, err := io.Copy(io.Discard, f); err != nil {
		return err
	}
	return f.explain(gzip.ErrChecksum)
}

// Read implements io.Reader.
func (f *File) Read(p []byte) (int, error) {
	n, err := f.content.Read(p)
	f.left -= int64(n)
	if f.left < 0 {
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
		return fmt.Errorf("the gzip data is damaged or cut short (%w)", withoutPath(err))
	}
	return withoutPath(err)
}

// withoutPath drops the path from an error of the operating system.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Read returns the whole unpacked content of path. Its errors name the file.
func Read(path string, want Kind) ([]byte, error) {
	f, err := Open(path, want)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	content, err := f.readAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

// room returns the next size for a buffer that is full. It doubles, but jumps to the limit once
// that is near, so that refusing a file over the limit takes less than twice the limit in memory.
func (f *File) room(full int64) int {
	limit := full + f.left
	switch {
	case full == 0:
		return int(f.likely)
	case 8*full > limit:
		return int(limit)
	}
	return int(2 * full)
}

// readAll allocates once if the guess at the length is right.
func (f *File) readAll() (content []byte, err error) {
	for err == nil {
		if len(content) == cap(content) {
			room := f.room(int64(len(content))) + bytes.MinRead
			if !resource.MemoryFits(room) {
				return nil, resource.ErrOutOfMemory
			}
			content = append(make([]byte, 0, room), content...)
		}
		var n int
		n, err = f.Read(content[len(content):cap(content)])
		content = content[:len(content)+n]
	}
	if err != io.EOF { //nolint:errorlint // a reader returns it bare, and a wrapped one is a failure
		return nil, err
	}
	return content, nil
}
