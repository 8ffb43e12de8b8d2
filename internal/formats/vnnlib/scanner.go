package vnnlib

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
)

const (
	bufferSize   = 64 << 10
	maxWord      = 4 << 10 // the longest name or number
	endOfDOSText = 0x1a
)

// place is a position in the text. Both parts count from 1, and columns count bytes.
type place struct{ line, column int64 }

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	opening
	closing
	word
	quoted // a string literal
)

// token is a bracket or a word. Its text is valid until the next one is read.
type token struct {
	kind tokenKind
	text []byte
	at   place
}

// String describes t for an error message.
func (t token) String() string {
	if t.kind == endOfFile {
		return "the end of the file"
	}
	return quote(string(t.text))
}

// quote makes text from the file fit for an error message.
func quote(text string) string {
	const longest = 40
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return strconv.Quote(text)
}

// scanner cuts text into tokens. It keeps its first error and from then on
// finds only the end of the file, so callers need not check each step.
type scanner struct {
	ctx       context.Context
	name      string
	source    io.Reader // nil once it has ended
	buf       []byte
	pos       int
	offset    int64 // of buf[0] in the text
	line      int64
	lineStart int64
	literal   []byte
	err       error
}

func newScanner(ctx context.Context, name string, r io.Reader) scanner {
	s := scanner{ctx: ctx, name: name, source: r, buf: make([]byte, 0, bufferSize), line: 1}
	s.refill()
	if mark := []byte("\uFEFF"); bytes.HasPrefix(s.buf, mark) {
		s.pos, s.lineStart = len(mark), int64(len(mark))
	}
	if bytes.HasPrefix(s.buf, []byte{0xFF, 0xFE}) || bytes.HasPrefix(s.buf, []byte{0xFE, 0xFF}) {
		s.fail(s.here(), "the text is in UTF-16; save it as UTF-8")
	}
	return s
}

func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.source, s.buf, s.pos = nil, nil, 0
}

func (s *scanner) fail(at place, format string, args ...any) {
	if s.err == nil {
		s.stop(fmt.Errorf("%s:%d:%d: %w", s.name, at.line, at.column, fmt.Errorf(format, args...)))
	}
}

func (s *scanner) here() place {
	return place{s.line, s.offset + int64(s.pos) - s.lineStart + 1}
}

// refill reads on until more than maxWord bytes lie ahead, or the text ends.
func (s *scanner) refill() {
	for s.source != nil && len(s.buf)-s.pos <= maxWord {
		if err := s.ctx.Err(); err != nil {
			s.stop(err)
			return
		}
		kept := len(s.buf)
		if kept > bufferSize/2 {
			kept = copy(s.buf, s.buf[s.pos:])
			s.offset, s.pos = s.offset+int64(s.pos), 0
		}
		n, err := s.source.Read(s.buf[kept:cap(s.buf)])
		s.buf = s.buf[:kept+n]
		switch {
		case err == nil:
		case err == io.EOF: //nolint:errorlint // a reader returns it bare, and a wrapped one is a failure
			s.source = nil
		case s.ctx.Err() != nil && errors.Is(err, s.ctx.Err()):
			s.stop(err)
		default:
			s.fail(s.here(), "cannot read on from here: %w", err)
		}
	}
}

// peek skips blanks and comments, and returns the next byte, or -1 at the end.
// After it, a whole word is in the buffer.
func (s *scanner) peek() int { return s.skipBlanks(false) }

// skipBlanks is peek. If comment is set, it first skips the rest of the line.
func (s *scanner) skipBlanks(comment bool) int {
	for ; ; s.pos++ {
		if len(s.buf)-s.pos <= maxWord {
			s.refill()
			if s.pos == len(s.buf) {
				return -1
			}
		}
		switch c := s.buf[s.pos]; {
		case c == '\n':
			s.newLine()
			comment = false
		case c == '\r':
			if !bytes.HasPrefix(s.buf[s.pos:], []byte("\r\n")) {
				s.newLine()
			}
			comment = false
		case comment || c == ' ' || c == '\t' || c == '\f' || c == endOfDOSText:
		case c == ';':
			comment = true
		default:
			return int(c)
		}
	}
}

// newLine notes that the byte at pos ends a line.
func (s *scanner) newLine() {
	s.line, s.lineStart = s.line+1, s.offset+int64(s.pos)+1
}

var endsWord = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '(': true, ')': true, ';': true, '"': true, '|': true}

func (s *scanner) next() token {
	c := s.peek()
	t := token{kind: word, at: s.here()}
	end := s.pos + 1
	switch c {
	case -1:
		t.kind = endOfFile
		return t
	case '"':
		return token{quoted, s.enclosed('"'), t.at}
	case '|':
		return token{word, s.enclosed('|'), t.at}
	case '(':
		t.kind = opening
	case ')':
		t.kind = closing
	default:
		end = s.pos + wordLength(s.buf[s.pos:])
	}
	if end-s.pos > maxWord {
		s.fail(t.at, "a name or number is longer than %d bytes", maxWord)
		return token{at: t.at}
	}
	t.text, s.pos = s.buf[s.pos:end], end
	return t
}

// wordLength measures the word that text starts with. An index such as [0, 1] may hold spaces.
func wordLength(text []byte) int {
	inIndex := false
	for i, c := range text {
		if endsWord[c] && (c != ' ' || !inIndex) {
			return i
		}
		inIndex = c == '[' || inIndex && c != ']'
	}
	return len(text)
}

// enclosed reads a string or a quoted name, and returns its first maxWord bytes.
func (s *scanner) enclosed(mark byte) []byte {
	start := s.here()
	s.literal = s.literal[:0]
	for s.pos++; ; s.pos++ {
		s.refill()
		if s.pos == len(s.buf) {
			s.fail(start, "this %c is never closed", mark)
			return nil
		}
		c := s.buf[s.pos]
		if c == mark {
			s.pos++
			return s.literal
		}
		if c == '\n' {
			s.newLine()
		}
		if len(s.literal) < maxWord {
			s.literal = append(s.literal, c)
		}
	}
}

// more reports whether the list that opened at start has another element.
// If it has none, its closing bracket is consumed.
func (s *scanner) more(start place) bool {
	switch s.peek() {
	case ')':
		s.pos++
		return false
	case -1:
		s.fail(start, "this ( is never closed")
		return false
	}
	return true
}

// expect reads a token of the given kind, which the message calls what.
func (s *scanner) expect(kind tokenKind, what string) token {
	t := s.next()
	if t.kind != kind {
		s.fail(t.at, "expected %s, found %v", what, t)
	}
	return t
}

// skipList passes over the rest of the list that opened at start.
func (s *scanner) skipList(start place) {
	for depth := 1; depth > 0; {
		if !s.more(start) {
			depth--
		} else if s.next().kind == opening {
			depth++
		}
	}
}
