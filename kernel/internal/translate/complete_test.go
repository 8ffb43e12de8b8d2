package translate

import (
	"slices"
	"strings"
	"testing"
)

// atCursor splits a text at its ‸.
func atCursor(text string) (code string, cursor int) {
	return strings.Replace(text, "‸", "", 1), strings.Index(text, "‸")
}

func TestCompletionOfUnfinishedCells(t *testing.T) {
	b := newBench(t)
	b.expect("type Link struct{ sync.Mutex; Bandwidth int }\nuplink := Link{}", "")
	for text, want := range map[string]string{
		"upl‸":                                   "uplink",
		"uplink.‸":                               "Bandwidth Lock Mutex TryLock Unlock",
		"x := Link{band‸":                        "Bandwidth",
		"strconv.ato‸(`1`)":                      "Atoi",
		"ui‸":                                    "uint uint16 uint32 uint64 uint8 uintptr",
		"u := url.Parse(``)\nu.Hostn‸":           "Hostname",
		"url.Parse(``).Parse(``).Hostn‸":         "Hostname",
		"%%\nu := url.Parse(``)\nu.Hostn‸":       "Hostname",
		"for index := range 3 {\nif max(1, ind‸": "index",
		"switch {\ncase uplink.Ba‸":              "Bandwidth",
		"func f(width int) {\nprint([]int{widt‸": "width",
		"x := := 1\nuplink.Ba‸":                  "Bandwidth",
		"!echo (\nuint.Verif‸":                   "Verify VerifyAll",
		"lat‸\nlater := 1":                       "",
		"`upl‸`":                                 "",
		"// upl‸":                                "",
		"nothing.‸":                              "",
	} {
		code, cursor := atCursor(text)
		if _, got := b.Complete(t.Context(), code, cursor); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s\ngave %q, want %s", text, got, want)
		}
	}
}

func TestHelpIsAnAnswerOrNothing(t *testing.T) {
	b := newBench(t)
	b.expect("// Link is a wire.\ntype Link struct{ \nBandwidth int // in bits\n}\n// Twice doubles.\nfunc Twice(n int) int { return 2 * n }\nlimit := time.Second", "")
	for text, want := range map[string][]string{
		"uint.Verify(nil, ‸":               {"func uint.Verify(", "\n\nVerify "},
		`strings.Repeat("text"‸`:           {"func strings.Repeat(", "Repeat returns"},
		`strings.Repeat("te‸`:              {"func strings.Repeat("},
		"strings.Repeat(fmt.Sprint(1), ‸)": {"func strings.Repeat("},
		"url.Parse(``).Hostn‸ame()":        {"Hostname() string", "Hostname returns"},
		"url.Parse(``).RawQ‸uery":          {"field RawQuery string", "query"},
		"var b strings.Buil‸der":           {"type Builder struct", "A Builder is"},
		"ui‸nt.Verify":                     {"package uint", "Package uint"},
		"Li‸nk{}":                          {"type Link struct", "in bits", "Link is a wire"},
		"Twice(‸":                          {"func Twice(n int) int", "Twice doubles"},
		"limit‸":                           {"var limit time.Duration"},
		"uint.Verfy‸(":                     nil,
		"uint.Verfy(‸":                     nil,
		`"text"‸`:                          nil,
		"limt‸":                            nil,
		"‸":                                nil,
	} {
		code, cursor := atCursor(text)
		got := b.Help(t.Context(), code, cursor)
		if want == nil && got != "" || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(got, part) }) {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}
