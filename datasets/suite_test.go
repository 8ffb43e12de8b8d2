package datasets

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

func TestSuiteAgreesWithTheReference(t *testing.T) {
	withMirror(t)
	suite, cases := Suite(), map[[2]string]Case{}
	figure := testenv.Rows(t, testenv.Reference("nn4sysbench/figure4.csv"))
	atHand := 0
	for i, b := range suite {
		row := figure[i]
		seconds, err := strconv.ParseFloat(row["marabou_mean_seconds"], 64)
		if b.Name != row["benchmark"] || strconv.FormatFloat(b.ABCrown.Seconds, 'f', 4, 64) != row["abcrown_mean_seconds"] ||
			strconv.Itoa(b.ABCrown.TimedOut) != row["abcrown_timeout"] || strconv.Itoa(int(b.ModelBytes)) != row["onnx_bytes"] ||
			b.InFigure5 != (row["in_figure5"] == "1") || err == nil && b.Marabou.Seconds != seconds || err != nil && !math.IsNaN(b.Marabou.Seconds) {
			t.Errorf("%+v differs from %v", b, row)
		}
		for _, c := range b.Cases {
			cases[[2]string{c.ONNX, c.VNNLIB}] = c
		}
		atHand += b.AtHand
	}
	if len(suite) != 37 || len(cases) != 370 || atHand != 345 {
		t.Errorf("%d benchmarks, %d cases, %d at hand", len(suite), len(cases), atHand)
	}
	want := map[string]Availability{"present": Mirrored, "rebuild": Rebuild, "absent": Remote, "no_model": Unpublished}
	for _, row := range testenv.Rows(t, testenv.Reference("nn4sysbench/instances.csv")) {
		if c := cases[[2]string{nn4sys + row["onnx"], nn4sys + row["vnnlib"]}]; c.Availability != want[row["availability"]] {
			t.Errorf("%s is %q, want %s", row["vnnlib"], c.Availability, row["availability"])
		}
	}
}

func TestNothingIsAtHandWithoutFiles(t *testing.T) {
	emptyCache(t)
	t.Setenv("UINTLAB_MIRROR", t.TempDir())
	for _, b := range Suite() {
		if b.AtHand != 0 {
			t.Errorf("%s has %d cases at hand", b.Name, b.AtHand)
		}
	}
	if _, err := SaveSuite(t.Context(), t.TempDir()); err == nil {
		t.Error("an empty suite was saved")
	}
}

// Fetch accepts a rebuilt file only if it has the checksum of the authors' own.
func TestRebuiltFilesHaveTheAuthorsChecksums(t *testing.T) {
	withMirror(t)
	checksums := map[string]string{}
	for _, row := range testenv.Rows(t, testenv.Reference("nn4sysbench/rebuildable.csv")) {
		checksums[nn4sys+row["path"]] = row["sha256"]
	}
	rebuilt := 0
	for _, f := range allFiles() {
		if f.Availability() != Rebuild {
			continue
		}
		path, err := f.Fetch(t.Context())
		if rebuilt++; err != nil || f.Checksum != checksums[f.Name] {
			t.Errorf("%s: error %v, checksum %s", f.Name, err, f.Checksum)
		}
		_ = os.Remove(path)
	}
	if rebuilt != len(checksums) {
		t.Errorf("%d files were rebuilt", rebuilt)
	}
}

func TestUserSuppliesTheUnpublishedNetwork(t *testing.T) {
	withMirror(t)
	place := filepath.Join(os.Getenv("UINTLAB_CACHE"), "published", networkFiles, "mscn_2048d.onnx")
	if err := copyFile(testenv.Published(t, networkFiles+"mscn_128d.onnx"), place); err != nil {
		t.Fatal(err)
	}
	b := Suite()[36]
	m, _, err := b.Cases[0].Load()
	if err != nil || m.Origin != uint.UserFile || b.AtHand != 7 {
		t.Errorf("error %v, model %v, %d cases at hand", err, m, b.AtHand)
	}
}

func TestWeightsAreCounted(t *testing.T) {
	withMirror(t)
	first := map[string]Case{}
	for _, b := range Suite() {
		first[b.Name] = b.Cases[0]
	}
	for name, want := range map[string]int{
		"CongestCtrl_small_chain_spec4": 31*16 + 17*8 + 9,
		"LearnedIndex_spec1":            2*128 + 2*129*128 + 129,
		"CardEsti_small":                6*128*128 + 33*128 + 1,
	} {
		if got, err := first[name].Weights(); got != want || err != nil {
			t.Errorf("%s: got %d, %v, want %d", name, got, err, want)
		}
	}
	if _, err := first["CardEsti_large"].Weights(); !errors.Is(err, ErrUnavailable) {
		t.Errorf("an unpublished network: got %v", err)
	}
}
