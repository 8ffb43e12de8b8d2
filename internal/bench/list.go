// Package bench verifies a list of instances, and keeps their results in a file
// from which a run that was killed can go on.
package bench

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/infile"
)

// Instance is one row of a list.
type Instance struct {
	Line         int
	ONNX, VNNLIB string        // as the list spells them
	Limit        time.Duration // zero if the list gives none
	Fault        error         // why the row cannot be run, if it cannot
}

// A layout says how a list's lines are split, and which cells matter.
type layout struct {
	separator           rune
	onnx, vnnlib, limit int // limit is negative if there is no such column
}

// ReadList reads the competition's list, which has no header, or any CSV with
// onnx and vnnlib columns. It takes them as spreadsheets save them. Each line is
// read by itself, so that a bad one spoils no other.
func ReadList(path string) ([]Instance, error) {
	text, err := infile.ReadText(path, "list of instances in CSV")
	if err != nil {
		return nil, err
	}
	return parseList(path, text)
}

func parseList(path, text string) ([]Instance, error) {
	lines := strings.Split(text, "\n")
	l, first, found := findHeader(lines)
	if !found {
		if l, first, found = findFirstRow(lines); !found {
			return nil, fmt.Errorf("%s: no line has the columns onnx and vnnlib, or names a model and a specification", path)
		}
	}
	var list []Instance
	for i := first; i < len(lines); i++ {
		cells := split(lines[i], l.separator)
		if _, again := l.asHeader(cells); strings.Join(cells, "") != "" && !again && !strings.HasPrefix(cells[0], "#") {
			list = append(list, l.instance(i+1, cells))
		}
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("%s: there are no rows below the header", path)
	}
	return list, nil
}

const separators = ",;\t| "

func split(line string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(line, " ")))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
	cells, _ := reader.Read() // with lazy quotes, only a blank line fails
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func findHeader(lines []string) (l layout, first int, found bool) {
	for i, line := range lines {
		if specName.MatchString(line) && modelName.MatchString(line) {
			break // the rows have begun
		}
		for _, l.separator = range separators {
			if l, ok := l.asHeader(split(line, l.separator)); ok {
				return l, i + 1, true
			}
		}
	}
	return l, 0, false
}

var notLetters = regexp.MustCompile(`[^a-z]`)

func (l layout) asHeader(cells []string) (layout, bool) {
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
func findFirstRow(lines []string) (l layout, first int, found bool) {
	first = slices.IndexFunc(lines, func(line string) bool { return modelName.MatchString(line) || specName.MatchString(line) })
	for _, line := range lines {
		for _, l.separator = range separators {
			cells := split(line, l.separator)
			l.onnx, l.vnnlib = slices.IndexFunc(cells, modelName.MatchString), slices.IndexFunc(cells, specName.MatchString)
			if l.limit = max(l.onnx, l.vnnlib) + 1; l.onnx >= 0 && l.vnnlib >= 0 && l.onnx != l.vnnlib {
				return l, first, true
			}
		}
	}
	return l, 0, false
}

func (l layout) instance(line int, cells []string) Instance {
	at := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return cells[column]
	}
	in := Instance{Line: line, ONNX: at(l.onnx), VNNLIB: at(l.vnnlib)}
	switch {
	case in.ONNX == "" || in.VNNLIB == "":
		in.Fault = errors.New("the row does not name both a model and a specification")
	case at(l.limit) != "":
		in.Limit, in.Fault = l.parseLimit(at(l.limit))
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
			return "", fmt.Errorf("%s and %s: a query over different networks is not supported", networks[0][1], n[1])
		}
	}
	return networks[0][1], nil
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}[,.]\d{3}$`)

func (l layout) parseLimit(cell string) (time.Duration, error) {
	// Spreadsheets that separate by semicolons put a point between thousands.
	doubtful := thousands.MatchString(cell) && (l.separator == ';' || strings.Contains(cell, ","))
	seconds, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(cell, " s"), ",", ".", 1), 64)
	if err != nil || !(seconds > 0 && seconds < 1e9) || doubtful {
		return 0, fmt.Errorf("the time limit %q is not a positive number of seconds, written like 1200 or 0.5", cell)
	}
	return max(1, time.Duration(seconds*float64(time.Second))), nil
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
