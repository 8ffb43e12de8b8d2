package bench

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/words"
)

// The verdicts of a row, as the competition spells them.
const (
	Sat     = "sat"
	Unsat   = "unsat"
	Timeout = "timeout"
	Unknown = "unknown"
	Error   = "error"
)

// verdicts are ordered from the one that says most to the one that says least.
var verdicts = []string{Sat, Unsat, Timeout, Unknown, Error}

// header is also the version of the format: a release that changes what the
// columns mean must change it, and go on reading files that have this one.
const header = "onnx,vnnlib,verdict,seconds\n"

// Row is the result of one instance.
type Row struct {
	filePair filePair
	Verdict  string
	Seconds  float64
}

// filePair names an instance as a file of results does.
type filePair [2]string

func (in Instance) filePair() filePair {
	return filePair{words.InertCell(in.ONNX), words.InertCell(in.VNNLIB)}
}

func writeRows(w io.Writer, rows ...Row) error {
	records := make([][]string, len(rows))
	for i, r := range rows {
		records[i] = []string{r.filePair[0], r.filePair[1], r.Verdict, strconv.FormatFloat(r.Seconds, 'f', 6, 64)}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func saveRows(path string, rows []Row) error {
	return files.Write(path, func(w io.Writer) error {
		if _, err := io.WriteString(w, header); err != nil {
			return err
		}
		return writeRows(w, rows...)
	})
}

// readRows leaves out a last line that a kill cut short.
func readRows(path string) ([]Row, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseRows(path, data)
}

func parseRows(path string, data []byte) ([]Row, error) {
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if strings.HasPrefix(header, string(data)) {
		return nil, nil
	}
	if !bytes.HasPrefix(data, []byte(header)) {
		return nil, fmt.Errorf("%s is not a file of results that this release can read: its first line is not %q", path, strings.TrimSpace(header))
	}
	records, err := csv.NewReader(bytes.NewReader(data[:bytes.LastIndexByte(data, '\n')+1])).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var rows []Row
	for i, record := range records[1:] {
		seconds, err := strconv.ParseFloat(record[3], 64)
		if err != nil || !decimal.Finite(seconds) || seconds < 0 || !slices.Contains(verdicts, record[2]) {
			return nil, fmt.Errorf("%s, row %d: %q and %q are not a verdict and its seconds", path, i+1, record[2], record[3])
		}
		rows = append(rows, Row{filePair(record[:2]), record[2], seconds})
	}
	return rows, nil
}

// match puts rows in the order of the list, with those that it does not have at
// the end, and returns the instances that have no row.
func match(list []Instance, rows []Row) (ordered []Row, missing []Instance) {
	waiting := map[filePair][]int{}
	for i, r := range rows {
		waiting[r.filePair] = append(waiting[r.filePair], i)
	}
	taken := make([]bool, len(rows))
	for _, in := range list {
		if found := waiting[in.filePair()]; len(found) > 0 {
			ordered, taken[found[0]], waiting[in.filePair()] = append(ordered, rows[found[0]]), true, found[1:]
		} else {
			missing = append(missing, in)
		}
	}
	for i, r := range rows {
		if !taken[i] {
			ordered = append(ordered, r)
		}
	}
	return ordered, missing
}

// Summary counts the rows by verdict.
func Summary(rows []Row) string {
	counts, seconds := map[string]int{}, 0.0
	for _, r := range rows {
		counts[r.Verdict]++
		seconds += r.Seconds
	}
	var parts []string
	for _, v := range verdicts {
		if counts[v] > 0 || v == Sat || v == Unsat {
			parts = append(parts, fmt.Sprintf("%d %s", counts[v], v))
		}
	}
	return fmt.Sprintf("%s, in %.2f s", strings.Join(parts, ", "), seconds)
}
