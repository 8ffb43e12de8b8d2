package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// longestLine is in bytes.
const longestLine = 128 << 20

// Lines reads a stream as [Text] reads a whole file, and holds only one line of it.
type Lines struct {
	scanner  *bufio.Scanner
	want     Kind
	ends     int // of lines, so far
	searched int // bytes of the next line that hold no end
	err      error
}

// NewLines starts on r.
func NewLines(r io.Reader, want Kind) *Lines {
	l := &Lines{scanner: bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator))), want: want}
	l.scanner.Buffer(nil, longestLine)
	l.scanner.Split(l.split)
	return l
}

// split is bufio.ScanLines for lines that may also end in a carriage return alone.
func (l *Lines) split(data []byte, atEnd bool) (advance int, line []byte, _ error) {
	end := len(data)
	for _, mark := range []byte("\n\r") {
		if at := bytes.IndexByte(data[l.searched:end], mark); at >= 0 {
			end = l.searched + at
		}
	}
	if len(data) == 0 || !atEnd && end >= len(data)-1 {
		l.searched = end
		return 0, nil, nil
	} else if l.searched = 0; end == len(data) {
		return end, data, nil
	}
	if l.ends++; bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// Next returns a line, which lasts only until the next call.
func (l *Lines) Next() (line string, ok bool) {
	if l.err != nil || !l.scanner.Scan() {
		return "", false
	}
	text := bytes.TrimRight(l.scanner.Bytes(), "\x1a")
	if bytes.IndexByte(text, 0) >= 0 {
		l.err = binaryFile(l.want)
	}
	return unsafe.String(unsafe.SliceData(text), len(text)), l.err == nil
}

// Err says why the lines ended early.
func (l *Lines) Err() error {
	switch err := l.scanner.Err(); {
	case l.err != nil:
		return l.err
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return notUTF8(l.ends + 1)
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d exceeds the limit of %d MiB", l.ends+1, longestLine>>20)
	default:
		return err
	}
}
