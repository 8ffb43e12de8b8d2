package oneheap

import (
	"fmt"
	_ "net" // links the C library, where there is a compiler for it
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestUnderALimitTheProgramRestartsWithItsArguments(t *testing.T) {
	const report = "heaps %q, arguments %q"
	if os.Getenv("ONEHEAP_CHILD") != "" {
		fmt.Printf(report, os.Getenv("MALLOC_ARENA_MAX"), os.Args[2:])
		return
	}
	args, heaps := []string{"a b", "", strings.Repeat("é", 5000)}, "1"
	if runtime.NumCgoCall() == 0 {
		heaps = ""
	}
	for limit, heaps := range map[string]string{"8000000": heaps, "unlimited": ""} {
		script := "unset MALLOC_ARENA_MAX; ulimit -v " + limit + `; ONEHEAP_CHILD=1 exec "$@"`
		out, err := exec.Command("sh", append([]string{"-c", script, "sh", os.Args[0], "-test.run=" + t.Name()}, args...)...).CombinedOutput()
		if err != nil || !strings.HasPrefix(string(out), fmt.Sprintf(report, heaps, args)) {
			t.Errorf("under a limit of %s: %v, %.200s", limit, err, out)
		}
	}
}
