package words

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
)

func TestAShellPassesTextOnUnchanged(t *testing.T) {
	for _, text := range []string{"a/b.pt", "", "my model", "it's", `"$HOME"`, "`echo a`;b", "x:0[1,6]", "~", "*", "a\\b", "é", "a\nb'1", "\x1b[2J", "\xff7"} {
		spelt := Shell(text)
		got, err := exec.Command("bash", "-c", "printf '<%s>' "+spelt).Output()
		if err != nil || string(got) != "<"+text+">" || strings.ContainsFunc(spelt, unicode.IsControl) {
			t.Errorf("%q is spelt %q, which gives %q, error %v", text, spelt, got, err)
		}
	}
	if got := ShellPath("-o.pt"); got != "./-o.pt" {
		t.Errorf("got %s", got)
	}
}
