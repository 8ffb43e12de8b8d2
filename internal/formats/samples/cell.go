package samples

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/uintlab/uintlab/internal/formats/delimited"
)

var truths = map[string]float64{"true": 1, "false": 0, "yes": 1, "no": 0}

// isValue reports whether a cell stands for a number: as digits, as a percentage, or as true or false.
func isValue(cell string) bool {
	if digits, _ := cutPercent(cell); delimited.LooksNumeric(digits) {
		return true
	}
	_, truth := truths[strings.ToLower(cell)]
	return truth
}

func cutPercent(cell string) (string, bool) {
	digits, found := strings.CutSuffix(cell, "%")
	return strings.TrimSpace(digits), found
}

// A form is how a cell spells its value: the form of its number, and whether that is a percentage.
type form struct {
	delimited.Form
	percent bool
}

// looseValue reads a cell before the table's spelling is known.
func looseValue(cell string) (v float64, f form, ok bool) {
	digits := cell
	if strings.HasSuffix(cell, "%") {
		digits, f.percent = cutPercent(cell)
	}
	if v, f.Form, ok = delimited.Loosely(digits); ok && f.percent {
		return v / 100, f, true
	} else if !ok && len(cell) <= len("false") {
		v, ok = truths[strings.ToLower(cell)]
	}
	return v, f, ok
}

func value(cell string, spelling delimited.Spelling) (float64, error) {
	if digits, percent := cutPercent(cell); percent && delimited.LooksNumeric(digits) {
		v, err := spelling.Number(digits)
		return v / 100, err
	}
	v, err := spelling.Number(cell)
	if truth, ok := truths[strings.ToLower(cell)]; err != nil && ok {
		return truth, nil
	}
	return v, err
}

// isMissing reports whether a cell is empty, as pandas, R, databases and spreadsheets write that.
func isMissing(cell string) bool {
	return cell == "" || len(cell) <= 4 && slices.Contains([]string{"nan", "na", "n/a", "#n/a", "null", "none", "<na>", `\n`, "-", "?"}, strings.ToLower(cell))
}

var (
	dateOrTime = regexp.MustCompile(`^(\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}:\d\d|\d{1,2}\.?[- ]\p{L}{3,9}\.?[- ]\d|\p{L}{3,9}\.?[- ]\d{1,2}[-, ])`)
	// The headings of columns that a log has beside a model's inputs, in plain words.
	clockHeading = regexp.MustCompile(`^(time ?stamp|ts|date|date ?time|epoch|unix ?time)\b`)
	labelHeading = regexp.MustCompile(`^(label|target|class|decision|prediction|outcome)s?$`)
	summaryLabel = regexp.MustCompile(`^((grand|sub) ?)?(totals?|sum|mean|average|avg|median|min|max|std|count)$`)
)

// plain reduces a name to its words in lower case.
func plain(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, " ")
}
