package translate

import "testing"

func TestACallStandsForItsValueWhereverGoWantsOne(t *testing.T) {
	newBench(t).expect(`n := strconv.Atoi("2")
var host = url.Parse("http://a/b").Parse("//c").Hostname()
a, b := strconv.Atoi("3"), (strconv.Atoi("4"))
a += strconv.Atoi(
	"10",
)
func list() ([]int, error) { return []int{n, 1}, nil }
base := url.Parse("http://d")
func resolve(path string) string { u := base.Parse(path); return u.String() }
func number(text string) int { return strconv.Atoi(text) }
sum := func(values ...int) (total int) { for _, v := range values { total += v }; return }
for _, v := range list() { if w := strconv.Atoi("5"); w > v { b += w } }
fmt.Sprintln(n, host, a, b, resolve("e"), number("6"), sum(list()...), sum(strconv.Atoi("7")), len(list()), list()[1],
	float64(strconv.Atoi("8"))/16, slices.Concat(list()), slices.Max(list()), []int{strconv.Atoi("9")})`,
		"2 c 13 14 http://d/e 6 3 7 2 1 0.5 [2 1] 2 [9]\n",
		"1 + strconv.Atoi(`1`);", "",
		"\nnumber(`x`)", `strconv.Atoi: parsing "x": invalid syntax[{1 10 0} {3 2 0}]`)
}

func TestValidGoKeepsItsMeaning(t *testing.T) {
	newBench(t).expect(`func fail() (int, error) { return 1, io.EOF }
func pass() (int, error) { return fail() }
func both[A, B any](a A, b B) string { return fmt.Sprint(a, b) }
func orZero(n int, err error) int { return n }
n, err := pass()
var k, why = fail()
_, _ = fail()
_ = os.Remove("/no/such/file")
func() { defer fail() }()
text := new(strings.Builder)
logger := func() (*log.Logger, error) { return log.New(text, "", 0), nil }
logger().Print(fail())
fmt.Sprintln(n, err, k, why, both(fail()), orZero(fail()), fmt.Sprint(fail()), text)`, "1 EOF 1 EOF 1 EOF 1 1 EOF 1 EOF\n\n")
}

func TestADroppedErrorFailsTheCell(t *testing.T) {
	newBench(t).expect(
		"func fail() error { return io.EOF }\nfor range 2 {\n\tfail()\n}", "EOF[{1 3 0}]",
		"r := strings.NewReader(``)\nfunc read() {\n\tr.ReadRune()\n}\nread()", "EOF[{2 3 0} {2 5 0}]",
		"f := func() { switch { default: io.ReadFull(strings.NewReader(``), []byte{0}) } }\nf()", "EOF[{3 1 0} {3 2 0}]")
}
