package server

import (
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/cellrun"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

// A problem is a failed cell as Jupyter shows it.
type problem struct {
	Name, Value string
	Traceback   []string
}

func (p *problem) content() content {
	return content{"ename": p.Name, "evalue": p.Value, "traceback": p.Traceback}
}

func red(text string) string { return "\x1b[1;31m" + text + "\x1b[0m" }

func plainProblem(name, message string) *problem {
	return &problem{name, message, []string{red(name+":") + " " + message}}
}

func (k *kernel) failed(f *cellrun.Failure) *problem {
	p := plainProblem(f.Name, f.Message)
	if f.Name != "Panic" { // an error has a place, not a stack
		f.Places = f.Places[:min(1, len(f.Places))]
	}
	for _, place := range f.Places {
		p.Traceback = append(p.Traceback, k.quote(place))
	}
	return p
}

func (k *kernel) compileProblem(errs []translate.CompileError) *problem {
	const most = 5
	p := &problem{Name: "CompileError"}
	var messages []string
	for _, m := range errs[:min(most, len(errs))] {
		p.Traceback = append(p.Traceback, red("Error:")+" "+m.Message)
		if m.Place.Line > 0 {
			m.Place = k.clamp(m.Place)
			p.Traceback = append(p.Traceback, k.quote(m.Place))
			m.Message = fmt.Sprintf("line %d: %s", m.Place.Line, m.Message)
		}
		messages = append(messages, m.Message)
	}
	p.Value = strings.Join(messages, "\n")
	return p
}

// clamp moves a place past the end of its cell, as that of an unclosed bracket is, to the end.
func (k *kernel) clamp(place cellrun.Place) cellrun.Place {
	lines := strings.Split(strings.TrimRight(k.cells[place.Cell], "\n"), "\n")
	if place.Line > len(lines) {
		place.Line, place.Column = len(lines), len(lines[len(lines)-1])+1
	}
	return place
}

// quote shows the user's line, and points at the column if there is one.
func (k *kernel) quote(place cellrun.Place) string {
	place = k.clamp(place)
	line := strings.Split(k.cells[place.Cell], "\n")[place.Line-1]
	text := fmt.Sprintf("  cell [%d], line %d:\n    %s", place.Cell, place.Line, line)
	if place.Column == 0 {
		return text
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, line[:min(place.Column-1, len(line))])
	return text + "\n    " + indent + red("^")
}
