//go:build jupyter

package kernel

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/kernel/internal/install"
)

func TestCellsNeedNoBoilerplate(t *testing.T) {
	n := open(t)
	n.shows("side := 3.0\nfunc area() float64 { return math.Pow(side, 2) }\nunused := 1\nfor i, v := range []int{1} {}\narea()", "9")
	n.shows("var small uint = 7\nvar p uint.Property\nfmt.Sprint(small+uint(1), p)", "8 <nil>")
	n.shows(`strconv.Atoi("12")`, "12")
	n.shows("side;", "")
	if a := n.run(`fmt.Println("once")`); a.Stdout != "once\n" || a.Text != "" {
		t.Errorf("Println printed %q and showed %q", a.Stdout, a.Text)
	}
	contains(t, n.run("make([]int, 100000)").Text, "more bytes")

	a := n.run("p := plot.New()\nline := uint.Must(plotter.NewLine(plotter.XYs{{0, 0}, {1, 2}}))\np.Add(line)\np")
	contains(t, a.HTML, "<img")
	if later := n.run("p"); later.HTML != a.HTML || a.Stderr != "" {
		t.Errorf("the plot was not kept as it was: %s", a.Stderr)
	}
}

func TestACallStandsForItsValue(t *testing.T) {
	n, dir := open(t), t.TempDir()
	n.run("%cd " + strconv.Quote(dir) + "\nm := models.Aurora()\nx := m.Sample(0)\n" + `viz.Save(uint.Sensitivity(m, x, 0.01), "a.pdf")`)
	contains(t, read(t, dir, "a.pdf"), "%PDF")
	contains(t, strings.Join(n.run("viz.Show(uint.Verify(m, uint.Perturbation(x, 0.001)))").Displays, ""), "holds")
	n.fails("for _, name := range []string{`a.csv`, `a.xyz`} {\n\tviz.Save(m, name)\n}", "must end in", "line 2")
	n.fails("\nm := uint.Load(`absent.onnx`)", "absent.onnx", "line 2")
}

func TestValuesAreKept(t *testing.T) {
	n := open(t)
	if a := n.run("func load() []int { fmt.Println(\"loading\"); return []int{1, 2, 3} }\nvar all = load()\ntail := all[1:]"); a.Stdout != "loading\n" {
		t.Errorf("printed %q", a.Stdout)
	}
	if a := n.run("tail[0] = 20"); a.Stdout != "" {
		t.Errorf("a var was computed again: %q", a.Stdout)
	}
	n.shows("all", "[1 20 3]")
	n.shows("all := fmt.Sprint(all)\nlen(all)", "8")
	n.shows("all + fmt.Sprint(tail)", "[1 20 3][20 3]")

	n.run(`type node struct{ next *node; tags map[string]any }
func (n *node) String() string { return fmt.Sprint(n.tags["name"]) }
ring := &node{tags: map[string]any{"name": "ring", "when": time.Unix(0, 0), "why": io.EOF, "list": []int8{4}}}
ring.next = ring
var named fmt.Stringer = ring
k := 2
scale := func(x int) int { return k * x }
table := map[string]func(float64) float64{"root": math.Sqrt, "half": func(x float64) float64 { return x / 2 }}
dice := rand.New(rand.NewSource(1))
wrapped := fmt.Errorf("outer: %w", fs.ErrNotExist)
first := dice.Intn(100)`)
	n.run("k = 5")
	n.shows(`fmt.Sprintln(named, ring.next == named, ring.tags["why"] == io.EOF, ring.tags["list"], scale(2), table["root"](9), table["half"](9))`,
		"ring true true [4] 10 3 4.5\n")
	n.shows(`fmt.Sprint(first, dice.Intn(100), errors.Is(wrapped, os.ErrNotExist), ring.tags["when"].(time.Time).Location() == time.Local)`, "81 87 true true")

	n.run("type node struct{ weight int }")
	n.fails("ring", "ring was made with an earlier definition of node")
	n.shows("ring := &node{3}\nring.weight + k", "8")
}

func TestAVariableSaysWhyItIsNil(t *testing.T) {
	n := open(t)
	const why = "m is nil, since its call failed: "
	contains(t, n.run("m, err := uint.Load(`absent.onnx`)\nm").Text, why, "absent.onnx")
	n.run("_, err = strconv.Atoi(`other`)")
	contains(t, n.run("m").Text, why, "absent.onnx")
	n.fails("m.Name", why, "absent.onnx")
	n.run("m, _ = models.Bloom()")
	n.shows("m = nil\nm == nil", "true")
	if text := n.run("m").Text; strings.Contains(text, why) {
		t.Errorf("a call that is long past is blamed: %s", text)
	}
}

func TestWhatCannotBeKeptSaysSo(t *testing.T) {
	n := open(t)
	a := n.run("ch := make(chan int)\nf, err := os.Open(os.DevNull)\nfine := 1\nnext := func() func() int { i := 0; return func() int { i++; return i } }()")
	contains(t, a.Stderr, "ch cannot be kept for later cells: it holds a channel", "f cannot be kept", "open file", "next cannot be kept")
	n.shows("fmt.Sprint(fine, err)", "1 <nil>")
	n.fails("close(ch)", "undefined: ch (it held a channel")
}

func TestFailuresPointAtTheLineAndLoseNothing(t *testing.T) {
	n := open(t)
	n.run("xs := []int{1}\nfunc at(i int) int {\n\treturn xs[i]\n}")
	n.fails("xs[0] = 9\nxs := \"text\"\nfunc at() {}\npanic(xs)", "text", "cell [2], line 4")
	n.fails("xs[0] = 9\nat(3)", "index out of range", "cell [1], line 3", "return xs[i]", "cell [3], line 2")
	n.fails("y := 1\n\ny = \"one\"", `cannot use "one"`, "line 3")
	n.fails("y := 1\nif y {{", "line 2")
	a := n.fails("\n"+`os.ReadFile("/no/such/file")`, "line 2")
	if a.Evalue != "open /no/such/file: no such file or directory" || a.Stderr != "" || len(a.Traceback) != 2 {
		t.Errorf("an error shows as %+v", a)
	}
	n.fails(`uint.Must(uint.Load("absent.onnx"))`, "absent.onnx", "line 1")
	n.fails("xs[0] = 9\nos.Exit(3)", "exit status 3")
	n.shows("at(0)", "1")
	if a := n.ask(request{Do: "queue", Code: "xs[7]\nxs[0] = 9"}); a.Text != "error aborted" {
		t.Errorf("a failing cell and the one waiting behind it: %s", a.Text)
	}
}

func TestCompletionAndHelpKnowKeptValues(t *testing.T) {
	n := open(t)
	n.run("// Link is a wire.\ntype Link struct{ Bandwidth int }\nuplink := Link{}\nvar model *uint.Model")
	for code, want := range map[string]string{
		"upl‸": "uplink", "x := \"𝛆\" + uplink.B‸": "Bandwidth", "uint.Ver‸": "Verify", "for range 3 {\n\tmodel.‸\n}": "Sample",
		"func f() {\n\tstrings.ToU‸\n}": "ToUpper", "%%\nuplink.‸": "Bandwidth",
	} {
		a := n.ask(request{Do: "complete", Code: code})
		typed := string([]rune(code)[a.Start:slices.Index([]rune(code), '‸')])
		if !slices.Contains(a.Matches, want) || !strings.HasPrefix(want, typed) {
			t.Errorf("%s: %q would become one of %q, want %s", code, typed, a.Matches, want)
		}
	}
	contains(t, n.ask(request{Do: "inspect", Code: "mod‸el"}).Text, "var model *uint.Model")
	contains(t, n.ask(request{Do: "inspect", Code: "uint.Verify(‸"}).Text, "func uint.Verify(")
	contains(t, n.ask(request{Do: "inspect", Code: "Li‸nk{}"}).Text, "Link is a wire")
	n.shows("uplink", "{0}")
}

func TestPlainGoNBCellsWork(t *testing.T) {
	n, file := open(t), filepath.Join(t.TempDir(), "note")
	n.run("import (\n\t\"flag\"\n\tstr \"strings\"\n)\nvar who = flag.String(\"who\", \"nobody\", \"\")\nfunc greet() { fmt.Print(str.ToUpper(*who)) }")
	for _, c := range [][2]string{
		{"%% --who=ada\ngreet()", "ADA"},
		{"%exec greet", "NOBODY"},
		{"package main\nfunc main() { fmt.Print(a) }\nvar a = b + 1\nvar b = 4", "5"},
		{"%env GREETING hello\n!echo $GREETING \\\n again\n%%\nfmt.Print(os.Getenv(\"GREETING\"))", "hello again\nhello"},
		{"%%bash\necho $((6 * 7))", "42"},
		{"fmt.Print(`a\n%b\n!c`)", "a\n%b\n!c"},
		{"func TestA(t *testing.T) { t.Log(a) }\n%test", "--- PASS: TestA"},
		{"%rm b\n%ls", "var a int"},
	} {
		contains(t, n.run(c[0]).Stdout, c[1])
	}
	n.fails("b", "undefined: b")
	n.run("%%writefile " + strconv.Quote(file) + "\n:= not Go")
	if text, _ := os.ReadFile(file); string(text) != ":= not Go\n" {
		t.Errorf("%%%%writefile wrote %q", text)
	}
	contains(t, strings.Join(n.run("%%\ngonbui.DisplayHTML(\"<b>rich</b>\")").Displays, ""), "<b>rich</b>")
	if a := n.ask(request{Do: "execute", Code: "gonbui.RequestInput(\"?\", false)\nvar typed int\nfmt.Scan(&typed)\ntyped", Input: "17"}); a.Text != "17" {
		t.Errorf("input: %+v", a)
	}
	contains(t, n.run("%goflags -ldflags=-X=main.stamp=set "+strings.Join(install.CellFlags(), " ")+"\ninfo, _ := debug.ReadBuildInfo()\ninfo.Settings").Text, "main.stamp=set")
	n.fails("%wasm\n%%\ngreet()", "%wasm does not work")
	n.run("%reset")
	n.fails("a", "undefined: a")
	n.shows("uint.Must(strconv.Atoi(\"3\"))", "3")
}
