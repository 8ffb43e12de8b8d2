//go:build jupyter

package kernel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/uint"
)

func TestJupytersOwnTests(t *testing.T) {
	output, err := python("conformance.py").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	contains(t, string(output), "Ran 12 tests", "OK (skipped=")
}

const aurora = "m := uint.Must(models.Aurora())\nx := m.Sample(0)\n"

func TestTheDesignsCellsRunAsWritten(t *testing.T) {
	n := open(t)
	contains(t, n.run(aurora+`uint.Verify(m, uint.Perturbation(x, 0.005, "send_ratio"))`).HTML, "holds", "margin")
	contains(t, n.run(`uint.Verify(m, uint.Formula("send_ratio > 2 && latency_ratio < 1.01", "rate < 0"))`).HTML, "violated", "send_ratio", "<img")
	contains(t, n.run("uint.Importance(m, x)").HTML, "<table", "<img")
	contains(t, n.run(`uint.Boundary(m, x, "latency_inflation_1", "latency_ratio_1")`).HTML, "linear pieces", "<img")

	// The second cell names neither the property's type nor the function that made it.
	first := n.run("p := uint.Formula(\"send_ratio > 2\", \"rate > 0\")\nlimit := uint.TimeLimit(time.Minute)\nr := uint.Must(uint.Verify(m, p))\nfigure := uint.Must(viz.PlotOf(r))\nr")
	if first.Stderr != "" || n.run("r").HTML != first.HTML {
		t.Errorf("a result was not kept as it was: %s", first.Stderr)
	}
	contains(t, n.run("figure").HTML, "<img")
	n.shows("uint.Must(uint.Verify(m, p, limit)).Verdict == r.Verdict", "true")
}

// The kernel's own program must have every type of every result, or it could not draw a cell's last value.
func TestTheKernelDrawsEveryKindOfResultAsACellDoes(t *testing.T) {
	examples, err := filepath.Abs("../uint/testdata/results-1/*.json")
	if err != nil {
		t.Fatal(err)
	}
	n := open(t)
	a := n.run(fmt.Sprintf(`import "github.com/uintlab/uintlab/kernel/internal/snapshot"
paths, dir := filepath.Glob(%q), %q
for _, path := range paths {
	var result any = uint.LoadResult(path)
	groups, _, _ := snapshot.Save(dir, snapshot.Variables{"result": &result}, nil)
	var card map[string]string
	json.Unmarshal(exec.Command("uintlab", "kernel", "--draw", groups[0].File).Output(), &card)
	if html, text, _ := viz.Render(result); card["text/html"] != html || card["text/plain"] != text {
		fmt.Println(path, card["text/plain"])
	}
}
len(paths) >= 20`, examples, t.TempDir()))
	if a.Stdout != "" || a.Text != "true" {
		t.Errorf("enough examples: %s; these are drawn otherwise:\n%s", a.Text, a.Stdout)
	}
}

func TestTheRestOfAnExecuteRequestIsHeeded(t *testing.T) {
	n := open(t)
	a := n.ask(request{Do: "execute", Code: "k := 6", Expressions: map[string]string{"good": "k++; k * 6", "bad": "unknown"}})
	if good, bad := a.Expressions["good"], a.Expressions["bad"]; good.Data["text/plain"] != "42" || bad.Status != "error" || a.Text != "" {
		t.Errorf("user_expressions: %+v", a)
	}
	n.fails("gonbui.RequestInput(`?`, false)\nfmt.Scan(&k)", "asks for input")
	n.shows("k", "6")
	for target, want := range map[string]string{"unknown": "comm_close", "gonb_comm": "comm_msg"} {
		if a := n.ask(request{Do: "open_comm", Code: target}); a.Text != want {
			t.Errorf("a comm to the target %s got %s, want %s", target, a.Text, want)
		}
	}
}

// session returns a function that lists the programs which run behind the notebook's front.
func session(n *notebook) func() string {
	id := strings.TrimSpace(n.run("!ps -o sid= -p $$").Stdout)
	return func() string {
		list, _ := exec.Command("ps", "-o", "stat=,comm=", "-s", id).Output() // it fails if there are none
		alive := slices.DeleteFunc(strings.SplitAfter(string(list), "\n"), func(line string) bool { return strings.HasPrefix(line, "Z") })
		return strings.Join(alive, "")
	}
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(20 * time.Second); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// slowCell soon has a bracket, and then keeps z3 busy for far longer than any test waits.
const slowCell = "uint.Radius(m, x, uint.Using(uint.Z3), uint.Tolerance(12), uint.TimeLimit(time.Hour))"

// firstBracket is what the progress bar puts between the seconds and what is known.
const firstBracket = " s: "

func TestInterrupt(t *testing.T) {
	n := open(t)
	programs := session(n)
	n.run(aurora + "count := 1")
	a := n.ask(request{Do: "execute", Code: "count = 2\n" + slowCell, InterruptAt: firstBracket})
	if a.Ename != "Interrupted" || strings.Contains(programs(), "z3") {
		t.Errorf("after an interrupt the cell says %q, and these run:\n%s", a.Traceback, programs())
	}
	contains(t, strings.Join(a.Displays, "")+a.Text, "<progress", "[", "unfinished")
	for _, code := range []string{"count = 2\nfmt.Println(\"spinning\")\nfor {}", "!echo spinning; sleep 600; sleep 600"} {
		if a := n.ask(request{Do: "execute", Code: code, InterruptAt: "spinning"}); a.Ename != "Interrupted" {
			t.Errorf("%s\nended with %+v", code, a)
		}
	}
	n.shows("count", "1")
	contains(t, n.run("unfinished").HTML, "unfinished")

	a = n.ask(request{Do: "execute", Code: "count := 3\nr := " + slowCell + "\nlate := len(r.String())", InterruptAt: firstBracket})
	contains(t, a.Evalue, "Kept as far as it got: r")
	n.fails("late", "undefined: late")
	n.shows("fmt.Sprint(count, r.Reason)", "1 "+uint.Interrupted.String())
}

func TestAnInterruptedCellOverwritesNothing(t *testing.T) {
	n, path := open(t), filepath.Join(t.TempDir(), "finished.csv")
	n.run(aurora + fmt.Sprintf("path := %q\nos.WriteFile(path, []byte(\"finished\"), 0o600)", path))
	slow := "uint.Must(" + slowCell + ")"
	for _, code := range []string{
		"viz.Save(" + slow + ", path)",
		"r := " + slow + "\nos.WriteFile(path, []byte(r.String()), 0o600)",
		"func work() {\nfor range 2 {\nr := " + slow + "\nos.WriteFile(path, []byte(r.String()), 0o600)\n}\n}\nwork()",
	} {
		a := n.ask(request{Do: "execute", Code: code, InterruptAt: firstBracket})
		if text, err := os.ReadFile(path); a.Ename != "Interrupted" || string(text) != "finished" {
			t.Errorf("%s\nended with %q, and left %q, %v", code, a.Traceback, text, err)
		}
	}
	a := n.ask(request{Do: "execute", Code: "r := " + slow + "\nr", InterruptAt: firstBracket})
	contains(t, strings.Join(a.Displays, "")+a.Text, "unfinished")
	// Few of these pairs are done when the first report comes, and an interrupt does none.
	a = n.ask(request{Do: "execute", Code: "uint.SweepPairs(m, x, uint.Using(uint.PlainZ3), uint.Tolerance(12))\nprintln()", InterruptAt: " done"})
	if shown := strings.Join(a.Displays, ""); a.Ename != "Interrupted" || strings.Contains(shown, "100%") {
		t.Errorf("after an interrupt the bar says %s", shown)
	}
}

func TestNotebooksAreApartAndLeaveNothing(t *testing.T) {
	temporary, err := os.MkdirTemp("/tmp", "t ")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	one, other := open(t, "TMPDIR="+temporary), open(t, "TMPDIR="+temporary)
	one.run("who := 1\nexec.Command(\"sleep\", \"600\").Start()")
	other.run(`who := "other"`)
	one.shows("who", "1")
	other.shows("who", "other")
	other.ask(request{Do: "restart"})
	other.fails("who", "undefined: who")
	behindOne, behindOther := session(one), session(other)
	contains(t, behindOne(), "gonb", "sleep")
	if output, err := command("uninstall"); err == nil {
		t.Fatalf("uninstall went ahead under running kernels: %s", output)
	}

	one.shutDown()
	other.ask(request{Do: "kill"})
	other.shutDown()
	left := func() string {
		files, _ := os.ReadDir(temporary)
		return behindOne() + behindOther() + strings.Trim(fmt.Sprint(files), "[]")
	}
	if !eventually(func() bool { return left() == "" }) {
		t.Errorf("left behind: %s", left())
	}
}
