// Package bench verifies a list of instances, and keeps their results in a file
// from which a run that was killed can go on.
package bench

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Instance is one row of a list.
type Instance struct {
	Line         int
	ONNX, VNNLIB string        // as the list spells them
	Limit        time.Duration // zero if the list gives none
	Fault        error         // why the row cannot be run, if it cannot
}

// A layout says which cells of a list matter.
type layout struct {
	onnx, vnnlib, limit int // limit is negative if there is no such column
}

// ReadList reads the competition's list, which has no header, or any CSV with
// onnx and vnnlib columns. It takes them as spreadsheets save them. Each line is
// read by itself, so that a bad one spoils no other.
func ReadList(path string) ([]Instance, error) {
	text, err := files.ReadText(path, "list of instances in CSV")
	if err != nil {
		return nil, err
	}
	return parseList(path, text)
}

func parseList(path, text string) ([]Instance, error) {
	table := delimited.Split(text)
	rows := slices.DeleteFunc(table.Rows, func(r delimited.Row) bool { return r.Comment && namesFile(r) })
	l, first, found := findHeader(rows)
	if !found {
		l, first, found = findFirstRow(rows)
	}
	if !found {
		return nil, fmt.Errorf("%s: no line has the columns onnx and vnnlib, or names a model and a specification", path)
	}
	rows = slices.DeleteFunc(rows[first:], func(r delimited.Row) bool {
		_, again := asHeader(r.Cells)
		return again || r.Comment
	})
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s: there are no rows below the header", path)
	}
	limits := slice.Map(rows, l.seconds)
	spelling := table.SpellingOf(slices.Values(limits))
	return slice.Map(rows, func(r delimited.Row) Instance { return l.instance(r, spelling) }), nil
}

func namesFile(r delimited.Row) bool {
	return slices.ContainsFunc(r.Cells, modelName.MatchString) || slices.ContainsFunc(r.Cells, specName.MatchString)
}

func findHeader(rows []delimited.Row) (l layout, first int, found bool) {
	for i, r := range rows {
		if slices.ContainsFunc(r.Cells, modelName.MatchString) && slices.ContainsFunc(r.Cells, specName.MatchString) {
			break // the rows have begun
		}
		if l, ok := asHeader(r.Cells); ok {
			return l, i + 1, true
		}
	}
	return l, 0, false
}

var notLetters = regexp.MustCompile(`[^a-z]`)

func asHeader(cells []string) (l layout, ok bool) {
	column := func(pattern *regexp.Regexp) int {
		return slices.IndexFunc(cells, func(cell string) bool {
			return !strings.Contains(cell, ".") && pattern.MatchString(notLetters.ReplaceAllString(strings.ToLower(cell), ""))
		})
	}
	l.onnx, l.vnnlib, l.limit = column(onnxHeading), column(specHeading), column(limitHeading)
	return l, l.onnx >= 0 && l.vnnlib >= 0
}

var (
	onnxHeading  = regexp.MustCompile(`^onnx(file|path)?$`)
	specHeading  = regexp.MustCompile(`^vnnlib(file|path)?$`)
	limitHeading = regexp.MustCompile(`^time(out|limit)(s|secs?|seconds)?$`)
	modelName    = regexp.MustCompile(`(?i)\w\.(onnx|pb|nnet)\b`)
	specName     = regexp.MustCompile(`(?i)\w\.(vnnlib|smt2?|txt)\b`)
)

// findFirstRow takes the layout from the first good row. Lines before it are
// titles, unless they name a file.
func findFirstRow(rows []delimited.Row) (l layout, first int, found bool) {
	for _, r := range rows {
		l.onnx, l.vnnlib = slices.IndexFunc(r.Cells, modelName.MatchString), slices.IndexFunc(r.Cells, specName.MatchString)
		l.limit = max(l.onnx, l.vnnlib) + 1
		if l.onnx >= 0 && l.vnnlib >= 0 && l.onnx != l.vnnlib {
			return l, slices.IndexFunc(rows, namesFile), true
		}
	}
	return l, 0, false
}

func (l layout) seconds(r delimited.Row) string { return strings.TrimRight(r.Cell(l.limit), " s") }

func (l layout) instance(r delimited.Row, spelling delimited.Spelling) Instance {
	in := Instance{Line: r.Line, ONNX: r.Cell(l.onnx), VNNLIB: r.Cell(l.vnnlib)}
	switch seconds, err := spelling.Number(l.seconds(r)); {
	case in.ONNX == "" || in.VNNLIB == "":
		in.Fault = errors.New("the row does not name both a model and a specification")
	case r.Cell(l.limit) == "":
	case err != nil || !(seconds > 0 && seconds < 1e9):
		in.Fault = fmt.Errorf("the time limit %q is not a positive number of seconds, written like 1200 or 0.5", r.Cell(l.limit))
	default:
		in.Limit = max(1, time.Duration(seconds*float64(time.Second)))
	}
	return in
}

var namedNetwork = regexp.MustCompile(`\(\s*['"][^'"]*['"]\s*,\s*['"]([^'"]+)['"]\s*\)`)

// OneModel returns the model that a cell of the competition's list names. For
// several networks the cell is a list such as [('f', 'a.onnx'), ('g', 'a.onnx')].
func OneModel(cell string) (string, error) {
	networks := namedNetwork.FindAllStringSubmatch(cell, -1)
	if !strings.HasPrefix(cell, "[") || networks == nil {
		return cell, nil
	}
	for _, n := range networks {
		if n[1] != networks[0][1] {
			return "", fmt.Errorf("%s and %s: a list cannot name different networks: give each to verify with --network", networks[0][1], n[1])
		}
	}
	return networks[0][1], nil
}

// Shard keeps every nth instance, starting with the ith. Shard n is also called
// 0, so both 1 to n and 0 to n-1 cover a list exactly once.
func Shard(list []Instance, i, n int) []Instance {
	var part []Instance
	for k, in := range list {
		if (k+1)%n == i%n {
			part = append(part, in)
		}
	}
	return part
}
