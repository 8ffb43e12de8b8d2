//go:build jupyter

package kernel

import (
	"fmt"
	"path/filepath"
	"testing"
)

// BenchmarkMillionRows reports what a million rows of 30 columns add to a later cell that uses them: as data, and as a model's samples.
func BenchmarkMillionRows(b *testing.B) {
	n := open(b)
	n.run(fmt.Sprintf("path := %q", filepath.Join(b.TempDir(), "log.csv")))
	n.run(`file := os.Create(path); w := bufio.NewWriter(file)
for k := range 30_000_000 { w.Write(append(strconv.AppendFloat(w.AvailableBuffer(), math.Sin(float64(k)), 'g', -1, 32), ",\n"[k%30/29])) }
w.Flush()`)
	n.run("small := models.Aurora()\nm, log := models.Aurora().WithData(path), uint.ReadData(path)")
	seconds := map[string][]float64{}
	for b.Loop() {
		for k := range 5 {
			for name, cell := range map[string]string{"plain": "len(small.Samples)", "data": "log.Len()", "samples": "len(m.Samples)"} {
				seconds[name] = append(seconds[name], n.run(fmt.Sprint(cell, " + ", k)).Seconds)
			}
		}
	}
	b.ReportMetric(median(seconds["data"])-median(seconds["plain"]), "s/data")
	b.ReportMetric(median(seconds["samples"])-median(seconds["plain"]), "s/samples")
}
