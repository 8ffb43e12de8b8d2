package bench

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

func TestResultsOfFormat1StillOpen(t *testing.T) {
	want := []Row{{filePair{"m.onnx", "holds.vnnlib"}, Unsat, 0.25}, {filePair{"m.onnx", "fails.vnnlib"}, Sat, 1.5}}
	if rows, err := readRows("testdata/results-1.csv"); err != nil || !slices.Equal(rows, want) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestResultsOfALaterFormatAreLeftAlone(t *testing.T) {
	tr := newTrial(t, fourRows)
	const later = "onnx,vnnlib,verdict,seconds,memory\nm.onnx,holds.vnnlib,unsat,1,2\n"
	_, running := tr.Run(t.Context(), tr.list, write(t, "later.csv", later))
	_, _, mergingFrom := Merge("list.csv", []string{"later.csv"}, "out.csv")
	_, _, mergingInto := Merge("list.csv", []string{write(t, "a.csv", header)}, "later.csv")
	for _, err := range []error{running, mergingFrom, mergingInto} {
		if err == nil || !strings.Contains(err.Error(), "later.csv is not a file of results that this release can read") {
			t.Errorf("got %v", err)
		}
	}
	if text := string(uint.Must(os.ReadFile("later.csv"))); text != later {
		t.Errorf("the file became %q", text)
	}
}

func TestARunGoesOnAfterAFullDisk(t *testing.T) {
	if !testenv.Apart(t) {
		return
	}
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
		list, _ := parseList("list.csv", text)
		for _, in := range list {
			if in.Fault == nil && (in.ONNX == "" || in.VNNLIB == "" || in.Limit < 0) {
				t.Errorf("got %+v", in)
			}
		}
	})
}

// FuzzResults checks that what is read can be written and read again, and that a cut file gives only its first rows.
func FuzzResults(f *testing.F) {
	f.Add(header+"m.onnx,p.vnnlib,unsat,0.25\n\"a,\"\"b\",'=q,error,1e3\n", uint8(40))
	f.Add("\ufeffonnx,vnnlib,verdict,seconds\r\nm.onnx,p.vnnlib,sat,NaN\r\n", uint8(3))
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		rows, err := parseRows("f", []byte(text))
		if err != nil || slices.ContainsFunc(rows, func(r Row) bool { return strings.ContainsAny(r.filePair[0]+r.filePair[1], "\r\n") }) {
			return // no list has a name with a line break
		}
		file := bytes.NewBufferString(header)
		if err := writeRows(file, rows...); err != nil {
			t.Fatal(err)
		}
		kept := file.Bytes()[:max(0, file.Len()-int(cut))]
		whole := max(0, bytes.Count(kept, []byte("\n"))-1)
		again, err := parseRows("f", kept)
		if err != nil || !slices.EqualFunc(again, rows[:whole], func(a, b Row) bool { return a.filePair == b.filePair && a.Verdict == b.Verdict }) {
			t.Errorf("%q gives %v, %v", kept, again, err)
		}
	})
}
