//go:build jupyter

package kernel

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsPageOnPythonRuns(t *testing.T) {
	n := open(t, "UINTLAB_PYTHON="+testPython())
	n.run(fmt.Sprintf("%%cd %q", t.TempDir()))
	var printed string
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(read(t, "..", "docs", "python.md"), -1) {
		if block[1] != "" {
			printed = n.run(block[2]).Stdout
		} else if printed != block[2] {
			t.Errorf("printed %q, and the manual says %q", printed, block[2])
		}
	}
	if !strings.HasPrefix(printed, "0 violated\n") || !strings.HasSuffix(printed, " holds\n") {
		t.Errorf("the training loop printed:\n%s", printed)
	}
}

func TestAPythonCellIsAScriptInTheNotebooksFolder(t *testing.T) {
	n := open(t)
	n.run(fmt.Sprintf("%%cd %q\n%%env GREETING hello\n!echo 'word = \"mine\"' >mine.py", t.TempDir()))
	contains(t, n.run("%%python\nimport os, mine\nprint(os.environ['GREETING'], mine.word, '''\n%d\n!x''')").Stdout, "hello mine \n%d\n!x")
	contains(t, n.fails("%%python\n\n1 / 0", "exit status 1").Stderr, "line 3", "ZeroDivisionError")
	if a := n.ask(request{Do: "execute", Code: "%%python\nimport time\nprint('waiting')\ntime.sleep(600)", InterruptAt: "waiting"}); a.Ename != "Interrupted" {
		t.Errorf("an interrupt gave %+v", a)
	}
	n.run("%env UINTLAB_PYTHON absent")
	n.fails("%%python\n1", "Python was not found")
}
