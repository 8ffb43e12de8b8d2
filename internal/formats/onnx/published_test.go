package onnx

import (
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func TestEveryPublishedModelIsRead(t *testing.T) {
	count := 0
	visit := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".onnx") {
			return err
		}
		count++
		// These two split an axis of 7 into 6 and 6, and onnxruntime refuses them too.
		broken := filepath.Base(path) == "mscn_50d.onnx" || filepath.Base(path) == "mscn_100d.onnx"
		if _, err := Read(path); broken != (err != nil) || broken && !strings.Contains(err.Error(), "do not split an axis of 7") {
			t.Errorf("%s: got %v", path, err)
		}
		return nil
	}
	for _, root := range []string{testenv.Published(t, "Khoury-srg"), testenv.Published(t, "ChristopherBrix")} {
		if err := filepath.WalkDir(root+string(filepath.Separator), visit); err != nil {
			t.Fatal(err)
		}
	}
	if count < 80 {
		t.Errorf("only %d models were found", count)
	}
}

func TestOutputsAtTheCentres(t *testing.T) {
	present := map[[2]string]bool{}
	for _, row := range testenv.Rows(t, testenv.Reference("nn4sysbench/instances.csv")) {
		if row["availability"] == "present" {
			present[[2]string{row["onnx"], row["vnnlib"]}] = true
		}
	}
	for _, row := range testenv.Rows(t, testenv.Reference("nn4sysbench/centre_outputs.csv")) {
		if key := [2]string{row["onnx"], row["vnnlib"]}; present[key] {
			delete(present, key)
			checkCentre(t, row)
		}
	}
	if len(present) > 0 {
		t.Errorf("no outputs are given for %v", present)
	}
}

func checkCentre(t *testing.T, row map[string]string) {
	network, err := Read(testenv.Published(t, "Khoury-srg/NN4SysBench", row["onnx"]))
	if err != nil {
		t.Fatal(err)
	}
	g := network.Given().Real()
	q, err := vnnlib.Read(t.Context(), testenv.Published(t, "Khoury-srg/NN4SysBench", row["vnnlib"]), g.Inputs(), g.Outputs())
	if err != nil {
		t.Fatal(err)
	}
	var x, want []float64
	for i, lo := range q.Regions[0].Lo {
		x = append(x, float64(float32((lo+q.Regions[0].Hi[i])/2)))
	}
	for field := range strings.FieldsSeq(row["y"]) {
		y, err := strconv.ParseFloat(field, 64)
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, y)
	}
	got := replay.Eval(g, x)
	if !near(got, want, 1e-5) {
		t.Errorf("%s on %s: got %v, want %v", row["onnx"], row["vnnlib"], got, want)
	}
	if lo, hi, ok := replay.Enclose(g, x); !ok || !near(lo, hi, 1e-9) || !near(got, hi, 1e-9) {
		t.Errorf("%s on %s: %v is enclosed by %v and %v", row["onnx"], row["vnnlib"], got, lo, hi)
	}
}
