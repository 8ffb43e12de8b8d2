package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testenv"
	"github.com/uintlab/uintlab/uint"
)

func TestResultsOfFormat1StillOpen(t *testing.T) {
	want := []Row{{files{"m.onnx", "holds.vnnlib"}, Unsat, 0.25}, {files{"m.onnx", "fails.vnnlib"}, Sat, 1.5}}
	if rows, err := readRows("testdata/results-1.csv"); err != nil || !slices.Equal(rows, want) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestARunGoesOnAfterAFullDisk(t *testing.T) {
	tr := newTrial(t, fourRows)
	var err error
	testenv.OnAFullDisk(t, uint64(len(header)+50), func() { _, err = tr.Run(t.Context(), tr.list, "out.csv") })
	if !errors.Is(err, syscall.EFBIG) {
		t.Fatalf("got %v", err)
	}
	tr.began = nil
	uint.Must(tr.Run(t.Context(), tr.list, "out.csv"))
	wantRows(t, "out.csv", fourResults...)
	if !slices.Equal(tr.began, []int{2, 3, 4}) {
		t.Errorf("lines %v were run again", tr.began)
	}
}

func TestTheTimeLimitEndsTheReadingOfAModel(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("slow.onnx", 0o600); err != nil {
		t.Fatal(err)
	}
	silent := uint.Must(os.OpenFile("slow.onnx", os.O_RDWR, 0))
	defer func() { _ = silent.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Load(ctx, "slow.onnx"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestALimitThatMayHaveThousandsIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	list := uint.Must(ReadList(write(t, "list.csv", "a.onnx;p.vnnlib;1.200\n")))
	if fault := list[0].Fault; fault == nil || !strings.Contains(fault.Error(), "1.200") {
		t.Errorf("got %v", list)
	}
}

func FuzzReadList(f *testing.F) {
	f.Add("a.onnx,p.vnnlib,1.5\n")
	f.Add("title\nvnnlib;onnx;timeout\n\"p.vnnlib\";a.onnx;1,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := ReadList(write(t, filepath.Join(t.TempDir(), "list.csv"), text))
		for _, in := range list {
			if in.Fault == nil && (in.ONNX == "" || in.VNNLIB == "" || in.Limit < 0) {
				t.Errorf("got %+v", in)
			}
		}
	})
}
