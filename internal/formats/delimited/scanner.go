package delimited

import (
	"slices"
	"strings"
)

// Scanner cuts a stream of lines into rows. A line with no quotes costs no memory, so a long file leaves no garbage.
type Scanner struct {
	Separator rune

	next  func() (line string, ok bool)
	ahead []string // lines that were looked at, and are still to come
	line  int
	cells []string
}

// NewScanner starts on the lines that next returns. Each need only last until the next call.
func NewScanner(next func() (line string, ok bool)) *Scanner {
	const enoughBytes, enoughLines, lineBytes = 1 << 20, 8, 16
	s := &Scanner{next: next}
	for size := 0; (size < enoughBytes || len(s.ahead) < enoughLines) && s.look(); {
		size += lineBytes + len(s.ahead[len(s.ahead)-1])
	}
	s.Separator = separatorOf(s.ahead)
	return s
}

// look adds a line to those ahead, if there is one.
func (s *Scanner) look() bool {
	line, ok := s.next()
	if ok {
		s.ahead = append(s.ahead, strings.Clone(line))
	}
	return ok
}

func (s *Scanner) take() (line string, ok bool) {
	s.line++
	if len(s.ahead) == 0 {
		return s.next()
	}
	line, s.ahead = s.ahead[0], s.ahead[1:]
	return line, true
}

// Rows yields the rows that are still to come. Each lasts only until the next, unless it is cloned.
// A line with a stray quote spoils no other.
func (s *Scanner) Rows(yield func(Row) bool) {
	for line, ok := s.take(); ok; line, ok = s.take() {
		row := Row{Line: s.line, Comment: isComment(line)}
		if !row.Comment && strings.Count(line, `"`)%2 == 1 {
			line = strings.Clone(line)
			row.Cells = s.spanning(line)
		}
		if row.Cells == nil {
			row.Cells, _ = s.cut(withoutRemark(line, row.Comment), true)
		}
		if len(row.Cells) > 0 && !yield(row) {
			return
		}
	}
}

// spanning takes the rest of a row in which a quoted cell has line breaks, and returns its cells. It returns nil for a stray quote.
func (s *Scanner) spanning(first string) []string {
	const longest = 32
	for more := 1; more < longest && (more <= len(s.ahead) || s.look()); more++ {
		if strings.Count(s.ahead[more-1], `"`)%2 == 0 {
			continue
		}
		cells, err := s.cut(first+"\n"+strings.Join(s.ahead[:more], "\n"), false)
		if err != nil {
			break
		}
		s.ahead, s.line = s.ahead[more:], s.line+more
		return cells
	}
	return nil
}

// Clone returns a row that outlasts its scanner's next one.
func (r Row) Clone() Row {
	r.Cells = slices.Clip(slices.Clone(r.Cells))
	for i, cell := range r.Cells {
		r.Cells[i] = strings.Clone(cell)
	}
	return r
}
