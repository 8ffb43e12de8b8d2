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

	"github.com/uintlab/uintlab/internal/atomicfile"
	"github.com/uintlab/uintlab/internal/sheet"
)

// The verdicts of a row, as the competition spells them.
const (
	Sat     = "sat"
	Unsat   = "unsat"
	Timeout = "timeout"
	Unknown = "unknown"
	Error   = "error"
)

// verdicts are in order of how much they tell.
var verdicts = []string{Sat, Unsat, Timeout, Unknown, Error}

const header = "onnx,vnnlib,verdict,seconds\n"

// Row is the result of one instance.
type Row struct {
	files   files
	Verdict string
	Seconds float64
}

// files names an instance as a file of results does.
type files [2]string

func (in Instance) files() files { return files{sheet.Inert(in.ONNX), sheet.Inert(in.VNNLIB)} }

func writeRows(w io.Writer, rows ...Row) error {
	records := make([][]string, len(rows))
	for i, r := range rows {
		records[i] = []string{r.files[0], r.files[1], r.Verdict, strconv.FormatFloat(r.Seconds, 'f', 6, 64)}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func saveRows(path string, rows []Row) error {
	return atomicfile.Write(path, func(w io.Writer) error {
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
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if strings.HasPrefix(header, string(data)) {
		return nil, nil
	}
	if !bytes.HasPrefix(data, []byte(header)) {
		return nil, fmt.Errorf("%s is not a file of results, which starts with %q", path, strings.TrimSpace(header))
	}
	records, err := csv.NewReader(bytes.NewReader(data[:bytes.LastIndexByte(data, '\n')+1])).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var rows []Row
	for i, record := range records[1:] {
		seconds, err := strconv.ParseFloat(record[3], 64)
		if err != nil || !slices.Contains(verdicts, record[2]) {
			return nil, fmt.Errorf("%s, row %d: %q and %q are not a verdict and its seconds", path, i+1, record[2], record[3])
		}
		rows = append(rows, Row{files(record[:2]), record[2], seconds})
	}
	return rows, nil
}

// match puts rows in the order of the list, with those that it does not have at
// the end, and returns the instances that have no row.
func match(list []Instance, rows []Row) (ordered []Row, missing []Instance) {
	waiting := map[files][]int{}
	for i, r := range rows {
		waiting[r.files] = append(waiting[r.files], i)
	}
	taken := make([]bool, len(rows))
	for _, in := range list {
		if found := waiting[in.files()]; len(found) > 0 {
			ordered, taken[found[0]], waiting[in.files()] = append(ordered, rows[found[0]]), true, found[1:]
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

// Merge joins files of results into out, in the order of the list, and returns
// the rows and the instances that no file has. An instance that several files
// have keeps its most telling verdict. Verdicts that contradict are an error.
func Merge(listPath string, paths []string, out string) (rows []Row, missing []Instance, err error) {
	if _, err := readRows(listPath); err == nil {
		return nil, nil, fmt.Errorf("%s holds results: name the list of instances first", listPath)
	}
	list, err := ReadList(listPath)
	if err != nil {
		return nil, nil, err
	}
	if _, err := readRows(out); err != nil && !os.IsNotExist(err) {
		return nil, nil, err // out is something else, and is not written over
	}
	best, source := map[files]Row{}, map[files]string{}
	for _, path := range paths {
		part, err := readRows(path)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range part {
			old, seen := best[r.files]
			if old.Verdict == Sat && r.Verdict == Unsat || old.Verdict == Unsat && r.Verdict == Sat {
				return nil, nil, fmt.Errorf("%s with %s is %s in %s, but %s in %s", r.files[0], r.files[1], old.Verdict, source[r.files], r.Verdict, path)
			}
			if !seen || slices.Index(verdicts, r.Verdict) < slices.Index(verdicts, old.Verdict) {
				best[r.files], source[r.files] = r, path
			}
		}
	}
	for _, in := range list {
		if r, ok := best[in.files()]; ok {
			rows = append(rows, r)
		} else {
			missing = append(missing, in)
		}
	}
	return rows, missing, saveRows(out, rows)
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
