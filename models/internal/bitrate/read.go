package bitrate

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/files"
)

// ReadTrace reads lines of a time in seconds and the throughput in Mbit/s from
// then on. The last line lasts as long as the one before it.
func ReadTrace(path string) (*Trace, error) {
	text, err := files.ReadText(path, "throughput trace")
	if err != nil {
		return nil, err
	}
	table := delimited.Split(text)
	rows := slices.DeleteFunc(table.Rows, func(row delimited.Row) bool { return row.Comment })
	r := traceReader{rate: 1, width: 2, spelling: table.SpellingOf(func(yield func(string) bool) {
		for _, row := range rows {
			if slices.ContainsFunc(row.Cells, func(cell string) bool { return delimited.LooksNumeric(cell) && !yield(cell) }) {
				return
			}
		}
	})}
	for _, row := range rows {
		if err := r.read(row.Cells); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, row.Line, err)
		}
	}
	if len(r.times) < 2 {
		return nil, fmt.Errorf("%s: a trace needs at least two lines of seconds and Mbit/s", path)
	}
	t := newTrace()
	for i, rate := range r.rates {
		next := min(i+1, len(r.times)-1)
		t.extend(r.times[next]-r.times[next-1], rate)
	}
	if t.seconds[len(r.rates)] < 1e-3 {
		return nil, fmt.Errorf("%s: the trace lasts less than a millisecond; its times should be in seconds", path)
	}
	if t.megabytes[len(r.rates)] < 1e-6*t.seconds[len(r.rates)] {
		return nil, fmt.Errorf("%s: the trace carries next to no data; its second column should be in Mbit/s", path)
	}
	return t, nil
}

var (
	timeHeading = regexp.MustCompile(`(?i)^(time|sec|[ts]$)`)
	rateHeading = regexp.MustCompile(`(?i)mbps|mbit|throughput|bandwidth`)
	otherUnit   = regexp.MustCompile(`(?i:(^|[^a-z])([mun]s|msec|millis[a-z]*|[kg]?bps|[kg]?bits?(/s)?|[kmg]?bytes?|[kg]b/s)($|[^a-z]))|MB(/s|ps)`)
)

type traceReader struct {
	time, rate, width int // two columns, among so many
	spelling          delimited.Spelling
	times, rates      []float64
}

func (r *traceReader) read(cells []string) error {
	if len(r.times) == 0 && !slices.ContainsFunc(cells, delimited.LooksNumeric) {
		return r.heading(cells)
	}
	if len(cells) > r.width || len(cells) <= max(r.time, r.rate) || !delimited.LooksNumeric(cells[r.time]) || !delimited.LooksNumeric(cells[r.rate]) {
		return fmt.Errorf("expected two numbers, seconds and Mbit/s, and found %.40q", cells[:min(len(cells), 8)])
	}
	seconds, err := r.number(cells[r.time])
	if err != nil {
		return err
	}
	mbps, err := r.number(cells[r.rate])
	if err != nil {
		return err
	}
	if mbps < 0 {
		return errors.New("the throughput is negative")
	}
	if len(r.times) > 0 && seconds <= r.times[len(r.times)-1] {
		return errors.New("the time must be later than the one before it")
	}
	r.times, r.rates = append(r.times, seconds), append(r.rates, mbps)
	return nil
}

// heading reads a title or a header, which may pick the columns.
func (r *traceReader) heading(cells []string) error {
	time, rate := slices.IndexFunc(cells, timeHeading.MatchString), slices.IndexFunc(cells, rateHeading.MatchString)
	if time < 0 && rate < 0 {
		return nil
	}
	if len(cells) == 2 && time < 0 {
		time = 1 - rate
	} else if len(cells) == 2 && rate < 0 {
		rate = 1 - time
	}
	if time >= 0 && rate >= 0 && time != rate && !slices.ContainsFunc(cells, isUnit) {
		r.time, r.rate, r.width = time, rate, len(cells)
		cells = []string{cells[time], cells[rate]}
	}
	if at := slices.IndexFunc(cells, otherUnit.MatchString); at >= 0 {
		return fmt.Errorf("the heading %.40q names another unit: convert the trace to seconds and Mbit/s", cells[at])
	}
	return nil
}

func (r *traceReader) number(cell string) (float64, error) {
	v, err := r.spelling.Number(cell)
	if math.Abs(v) >= 1e15 {
		return 0, fmt.Errorf("%.40s is too large for seconds or Mbit/s", cell)
	}
	return v, err
}

// isUnit tells a heading such as "time (s)" that was cut at its space.
func isUnit(cell string) bool { return strings.HasPrefix(cell, "(") || strings.HasPrefix(cell, "[") }
