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

// A row is one figure beside its target.
type row struct {
	work, peer, target, measured string
	met                          bool
}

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
	lines := [][]string{{"work", "peer", "target", "measured", "met"}}
	for _, r := range s.rows {
		met := map[bool]string{true: "yes", false: "**no**"}[r.met]
		if s.every > 1 {
			met = "only a trial"
		}
		lines = append(lines, []string{r.work, r.peer, r.target, r.measured, met})
	}
	text := fmt.Sprintf("Measured on %s, %d cores, %s, %s.\n\n%s\n† On other hardware.\n",
		about.Processor(), runtime.NumCPU(), runtime.GOOS, runtime.Version(), markdown(lines))
	if s.peerTable != "" {
		text += "\n" + s.peerTable
	}
	return text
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

func markdown(lines [][]string) string {
	var text strings.Builder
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
