//go:build jupyter

package kernel

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestGoNBKilledLosesNothing(t *testing.T) {
	n, dir := open(t), t.TempDir()
	n.run(fmt.Sprintf("%%env GREETING hello\n%%cd %q\n", dir) + `!*printf 'package main\nconst mine = 7' >mine.go` + "\ncount := 1\nfunc next() int { return count + 1 }")
	const state, want = `fmt.Sprint(next(), mine, os.Getenv("GREETING"), uint.Must(os.Getwd()))`, "2 7hello"
	wantGone := func(programs func() string) {
		if !eventually(func() bool { return programs() == "" }) {
			t.Errorf("left behind: %s", programs())
		}
	}

	programs := session(n)
	n.fails("count = 5\nsyscall.Kill(os.Getppid(), syscall.SIGKILL)\nfor {}", "GoNB, which runs the cells, was killed", "earlier values are unchanged")
	wantGone(programs)
	n.shows(state, want+dir)

	programs = session(n)
	gonb, err := strconv.Atoi(n.run("os.Getppid()").Text)
	if err != nil || syscall.Kill(gonb, syscall.SIGKILL) != nil {
		t.Fatal("GoNB cannot be killed:", err)
	}
	wantGone(programs)
	// If the front has yet to hear of it, this cell fails. Either way it alone has a message.
	a := n.ask(request{Do: "execute", Code: "count"})
	contains(t, a.Stderr+a.Evalue, "GoNB, which runs the cells", "earlier values are unchanged")
	n.shows(state, want+dir)
}

func TestInstallKilledIsRepaired(t *testing.T) {
	releases, _ := filepath.Glob(filepath.Join(in("home", "releases"), "*", "uintlab"))
	if len(releases) != 1 || os.Remove(releases[0]) != nil {
		t.Fatalf("the releases are %q", releases)
	}
	install := exec.Command(in("bin", "uintlab"), "install")
	log, err := install.StderrPipe()
	if err := cmp.Or(err, install.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	contains(t, line, "building the kernel")
	_, _ = install.Process.Kill(), install.Wait()
	mustRun(t, "install")
	open(t).shows(`os.Getenv("UINTLAB_HOME")`, in("home"))
}

func TestRunOnAFullDiskKeepsTheLastCopy(t *testing.T) {
	out, path := t.TempDir(), writeNotebook(t, "// "+strings.Repeat("long ", 400_000))
	saved := filepath.Join(out, filepath.Base(path))
	if err := os.WriteFile(saved, []byte("earlier"), 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("sh", "-c", `ulimit -f 1000 && exec "$@"`, "sh", in("bin", "uintlab"), "run", path, "--out", out).CombinedOutput()
	if left, _ := os.ReadDir(out); err == nil || len(left) != 1 || read(t, saved) != "earlier" {
		t.Errorf("error %v, and the folder has %v", err, left)
	}
	contains(t, string(output), saved+" cannot be written: File too large")
}
