package cellrun

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/uintlab/uintlab/kernel/internal/snapshot"
)

// shown holds the values of the cell's last expression.
var shown []any

// Show takes the values of the last expression.
func Show(values ...any) { shown = values }

// ShowChecked is Show for an expression whose last value is an error.
func ShowChecked(values ...any) {
	Check(values...)
	Show(values[:len(values)-1]...)
}

func render(values []any, draw func(any) (html, text string, ok bool)) map[string]string {
	if len(values) == 0 {
		return nil
	}
	if len(values) == 1 && draw != nil {
		if html, text, ok := draw(values[0]); ok {
			return map[string]string{"text/html": html, "text/plain": text}
		}
	}
	return map[string]string{"text/plain": cut(strings.TrimSuffix(fmt.Sprintln(values...), "\n"))}
}

// ResultVariable is the name of the value in an Outcome's ResultFile.
const ResultVariable = "result"

// saveResult returns "" if there is no result. On a full disk too: it then shows as text.
func (p Program) saveResult() (file string) {
	if !p.IsResult || len(shown) != 1 {
		return ""
	}
	if v := reflect.ValueOf(shown[0]); v.Kind() != reflect.Pointer || v.IsNil() {
		return ""
	}
	if groups, _, _ := snapshot.Save(p.Dir, snapshot.Variables{ResultVariable: &shown[0]}, nil); len(groups) == 1 {
		file = groups[0].File
	}
	return file
}

// cut shortens text to about a screen.
func cut(text string) string {
	const mostBytes, mostLines = 5000, 60
	lines := strings.SplitAfterN(text[:min(len(text), mostBytes)], "\n", mostLines+1)
	head := strings.Join(lines[:min(len(lines), mostLines)], "")
	if len(head) == len(text) {
		return text
	}
	head = strings.ToValidUTF8(strings.TrimSuffix(head, "\n"), "")
	return fmt.Sprintf("%s\n… %d more bytes; fmt.Println shows them all", head, len(text)-len(head))
}
