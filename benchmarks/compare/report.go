package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/internal/support/files"
)

// A row is one of our figures, with the recorded one of another verifier if there is any.
type row struct{ work, measured, recorded string }

// report prints the tables, and saves them with every run.
func (s *session) report() error {
	tables := s.tables()
	fmt.Print(tables)
	if err := files.WriteBytes(filepath.Join(s.out, "tables.md"), []byte(tables)); err != nil {
		return err
	}
	return files.Write(filepath.Join(s.out, "runs.csv"), s.writeRuns)
}

func (s *session) tables() string {
	compared, alone := [][]string{{"work", "UINT Lab", "recorded"}}, [][]string{{"work", "UINT Lab"}}
	for _, r := range s.rows {
		if r.recorded != "" {
			compared = append(compared, []string{r.work, r.measured, r.recorded})
		} else {
			alone = append(alone, []string{r.work, r.measured})
		}
	}
	text := fmt.Sprintf("Measured on %s, %d cores, %s, %s.\n", about.Processor(), runtime.NumCPU(), runtime.GOOS, runtime.Version())
	if s.every > 1 {
		text += fmt.Sprintf("This is a trial of one instance in %d, while the recorded totals are for all.\n", s.every)
	}
	text += s.peerTable + markdown(compared) + markdown(alone)
	return text + "\n† Published, from other hardware. ‡ Recorded by us in another run, on one thread of an AMD EPYC.\n"
}

func (s *session) writeRuns(w io.Writer) error {
	records := [][]string{strings.Fields("part tool threads onnx vnnlib expected verdict own_seconds wall_seconds cpu_seconds megabytes peer_seconds")}
	for _, r := range s.runs {
		record := []string{r.part, r.tool, strconv.Itoa(r.threads), r.model, r.spec, r.expected, r.verdict}
		for _, v := range []float64{r.own, r.wall, r.cpu, r.megabytes, r.peer} {
			cell := ""
			if v > 0 {
				cell = strconv.FormatFloat(v, 'g', 5, 64)
			}
			record = append(record, cell)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// markdown makes a table after a blank line, or nothing if there is only the heading.
func markdown(lines [][]string) string {
	if len(lines) == 1 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n")
	for _, cells := range slices.Insert(lines, 1, slices.Repeat([]string{"---"}, len(lines[0]))) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
	}
	return text.String()
}

// rounded gives three significant digits, or all the whole ones.
func rounded(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.3g", v)
}

func times(v float64) string { return rounded(v) + "×" }

func seconds(v float64) string {
	if v < 0.1 {
		return rounded(1000*v) + " ms"
	}
	return rounded(v) + " s"
}
