package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

// The test program also serves as the worker, and as a run that can be killed.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "work":
		_ = os.WriteFile("pid", fmt.Append(nil, os.Getpid()), 0o644)
		_ = Work(os.Stdin, os.Stdout)
	case "run":
		tr := openTrial()
		uint.Must(tr.Run(context.Background(), tr.list, "out.csv"))
	default:
		m.Run()
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	plain := "é a.onnx,p.vnnlib,1.5\nb.onnx,q.vnnlib,60\n"
	for name, text := range map[string]string{
		"competition": plain,
		"windows":     "\ufeffé a.onnx,p.vnnlib,1.5\r\n\r\nb.onnx,q.vnnlib,60",

		"utf-16":        uint.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))),
		"semicolons":    "sep=;\nMy runs;;\n;;\né a.onnx;p.vnnlib;1,5\n# b.onnx;x.vnnlib;1\nb.onnx;q.vnnlib;60,0\n;;\n",
		"typed":         " \"é a.onnx\", p.vnnlib , 1.5 s,\n b.onnx, q.vnnlib, 60\n",
		"other columns": "Results, May\nname,Timeout (s),VNNLIB,onnx_bytes,ONNX path\nx,1.5,p.vnnlib,7,é a.onnx\ny,60,q.vnnlib,8,b.onnx\n",
		"joined":        "onnx,vnnlib,timeout\né a.onnx,p.vnnlib,1.5\nonnx,vnnlib,timeout\nb.onnx,q.vnnlib,60\n",
	} {
		list, err := ReadList(write(t, "list.csv", text))
		for i := range list {
			list[i].Line = 0
		}
		want := []Instance{{0, "é a.onnx", "p.vnnlib", 1500 * time.Millisecond, nil}, {0, "b.onnx", "q.vnnlib", time.Minute, nil}}
		if err != nil || !slices.Equal(list, want) {
			t.Errorf("%s: error %v, list %v", name, err, list)
		}
	}
	for text, cause := range map[string]string{"": "the file is empty", "a,b\n1,2\n": "no line has", "onnx,vnnlib\n": "no rows", "PK\x03\x04\x00": "a zip archive",
		strings.Replace(plain, "é", "\xe9", 1): "line 1 is not UTF-8"} {
		if _, err := ReadList(write(t, "list.csv", text)); err == nil || !strings.Contains(err.Error(), "list.csv: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: error %v, want %q", text, err, cause)
		}
	}
}

func TestShardsCoverTheListOnce(t *testing.T) {
	list := make([]Instance, 10)
	for i := range list {
		list[i].Line = i
	}
	for _, numbers := range [][]int{{0, 1, 2}, {1, 2, 3}} {
		all := slices.Concat(Shard(list, numbers[0], 3), Shard(list, numbers[1], 3), Shard(list, numbers[2], 3))
		if slices.SortFunc(all, func(a, b Instance) int { return a.Line - b.Line }); !slices.Equal(all, list) {
			t.Errorf("shards %v give %v", numbers, all)
		}
	}
}

// A trial has the network relu(x), with the specifications holds.vnnlib and fails.vnnlib, in the working folder.
type trial struct {
	Runner
	list          []Instance
	began, failed []int
	causes        string
}

func newTrial(t *testing.T, list string) *trial {
	t.Chdir(t.TempDir())
	b := graph.NewBuilder(1)
	write(t, "m.onnx", string(uint.Must(onnx.Encode(uint.Must(b.Finish(b.Apply(graph.Func{}, b.Input()))), onnx.Meta{}))))
	const spec = "(declare-const X_0 Real)(declare-const Y_0 Real)(assert (>= X_0 -1))(assert (<= X_0 1))(assert (>= Y_0 %v))"
	write(t, "holds.vnnlib", fmt.Sprintf(spec, 2))
	write(t, "fails.vnnlib", fmt.Sprintf(spec, 0.5))
	write(t, "list.csv", list)
	return openTrial()
}

func openTrial() *trial {
	tr := &trial{list: uint.Must(ReadList("list.csv"))}
	tr.Runner = Runner{
		Worker:    []string{uint.Must(os.Executable()), "work"},
		Resumed:   func(int) {},
		Began:     func(in Instance, _, _ int) { tr.began = append(tr.began, in.Line) },
		Undecided: func(in Instance, _, cause string) { tr.failed, tr.causes = append(tr.failed, in.Line), tr.causes+cause },
	}
	return tr
}

func wantRows(t *testing.T, path string, rows ...string) {
	t.Helper()
	got := regexp.MustCompile(`,\d+\.\d+\n`).ReplaceAllString(string(uint.Must(os.ReadFile(path))), "\n")
	if want := header + strings.Join(append(rows, ""), "\n"); got != want {
		t.Errorf("%s has\n%swant\n%s", path, got, want)
	}
}

func TestBadRowsSpoilNoOthers(t *testing.T) {
	tr := newTrial(t, `m.onnx
.\m.onnx,holds.vnnlib,10
=cmd.onnx,holds.vnnlib,10
m.onnx,"list.csv
m.onnx,holds.vnnlib,"1,200"
m.onnx,holds.vnnlib,1e-9
m.onnx.gz,fails.vnnlib`)
	uint.Must(tr.Run(t.Context(), tr.list, "out/results.csv"))
	wantRows(t, "out/results.csv", "m.onnx,,error", `.\m.onnx,holds.vnnlib,unsat`, "'=cmd.onnx,holds.vnnlib,error",
		"m.onnx,list.csv,error", "m.onnx,holds.vnnlib,error", "m.onnx,holds.vnnlib,timeout", "m.onnx.gz,fails.vnnlib,sat")
	if left, _ := filepath.Glob("out/*"); !slices.Equal(tr.failed, []int{1, 3, 4, 5}) || len(left) != 1 {
		t.Errorf("lines %v failed, and %v are left", tr.failed, left)
	}
}

const fourRows = "m.onnx,holds.vnnlib\nm.onnx,fails.vnnlib\n./m.onnx,holds.vnnlib\nm.onnx,holds.vnnlib\n"

var fourResults = []string{"m.onnx,holds.vnnlib,unsat", "m.onnx,fails.vnnlib,sat", "./m.onnx,holds.vnnlib,unsat", "m.onnx,holds.vnnlib,unsat"}

func TestResumeRunsCutAndErrorRowsAgain(t *testing.T) {
	tr := newTrial(t, fourRows)
	write(t, "out.csv", header+"m.onnx,holds.vnnlib,unsat,7.5\n./m.onnx,holds.vnnlib,error,0.1\nm.onnx,fails.vnnlib,sat,0.")
	write(t, "out.csv.running", "1\n2\n")
	rows := uint.Must(tr.Run(t.Context(), tr.list, "out.csv"))
	wantRows(t, "out.csv", fourResults...)
	if !slices.Equal(tr.began, []int{3, 4, 2}) || rows[0].Seconds != 7.5 {
		t.Errorf("lines %v were run, and the first row is %v", tr.began, rows[0])
	}
}

func TestRowsAreWrittenAsTheyEnd(t *testing.T) {
	tr := newTrial(t, fourRows)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	tr.Began = func(_ Instance, done, _ int) {
		if wantRows(t, "out.csv", slices.Clone(fourResults[:done])...); done < 2 {
			return
		}
		if _, err := tr.Run(t.Context(), tr.list, "out.csv"); err == nil || !strings.Contains(err.Error(), "another run") {
			t.Errorf("a second run: error %v", err)
		}
		interrupt()
	}
	if _, err := tr.Run(ctx, tr.list, "out.csv"); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("error %v", err)
	}
	wantRows(t, "out.csv", slices.Clone(fourResults[:2])...)
}

func TestOtherFilesAreNotWrittenOver(t *testing.T) {
	tr := newTrial(t, fourRows)
	_, running := tr.Run(t.Context(), tr.list, "list.csv")
	_, _, merging := Merge("list.csv", []string{write(t, "a.csv", header)}, "list.csv")
	if running == nil || merging == nil || string(uint.Must(os.ReadFile("list.csv"))) != fourRows {
		t.Errorf("errors %v and %v", running, merging)
	}
}

func TestMerge(t *testing.T) {
	newTrial(t, fourRows)
	write(t, "a.csv", header+"m.onnx,fails.vnnlib,timeout,9\nm.onnx,holds.vnnlib,unsat,1\n")
	write(t, "b.csv", header+"other.onnx,p.vnnlib,sat,1\nm.onnx,fails.vnnlib,sat,1\nm.onnx,holds.vnnlib,error,0\n")
	if _, missing, err := Merge("list.csv", []string{"a.csv", "b.csv"}, "out.csv"); err != nil || len(missing) != 1 || missing[0].Line != 3 {
		t.Errorf("error %v, missing %v", err, missing)
	}
	wantRows(t, "out.csv", fourResults[0], fourResults[1], fourResults[3], "other.onnx,p.vnnlib,sat")
	write(t, "c.csv", header+"m.onnx,holds.vnnlib,sat,1\n")
	if _, _, err := Merge("list.csv", []string{"a.csv", "b.csv", "c.csv"}, "out.csv"); err == nil || !strings.Contains(err.Error(), "unsat in a.csv, but sat in c.csv") {
		t.Errorf("error %v", err)
	}
}
