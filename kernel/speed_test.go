//go:build jupyter

package kernel

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/support/slice"
)

var against = flag.String("against", "", "a `commit` whose kernel BenchmarkCell measures too")

// installCommit sets another version up beside this one, and returns the environment in which Jupyter finds it.
func installCommit(b *testing.B, commit string) []string {
	const script = `set -e
mkdir -p "$2/source" && git -C .. archive "$1" | tar xC "$2/source" && cd "$2/source" && go run ./cmd/uintlab install`
	dir := in("against", commit)
	env := []string{"UINTLAB_HOME=" + dir + "/home", "JUPYTER_DATA_DIR=" + dir + "/jupyter"}
	install := exec.Command("sh", "-c", script, "sh", commit, dir)
	install.Env = slices.Concat(online, env, []string{"PATH=" + os.Getenv("PATH") + ":" + in("home", "env", "bin")})
	if output, err := install.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return env
}

// BenchmarkCell reports the median time of a warm cell that verifies, plots and keeps its result: as the third
// cell of a notebook, as the thirtieth, and over all. With -against, the two kernels take turns.
func BenchmarkCell(b *testing.B) {
	envs := [][]string{nil}
	if *against != "" {
		envs = append(envs, installCommit(b, *against))
	}
	var early, late []float64
	all := make([][]float64, len(envs))
	for b.Loop() {
		notebooks := slice.Map(envs, func(env []string) *notebook { return open(b, env...) })
		for _, n := range notebooks {
			n.run(aurora)
			n.ask(request{Do: "complete", Code: "m.‸"}) // so that nothing is still loading
		}
		for i := 2; i <= 31; i++ {
			for k, n := range notebooks {
				a := n.run(fmt.Sprintf(`r%d := uint.Must(uint.Verify(m, uint.Formula("send_ratio > 2.00%[1]d && latency_ratio < 1.01", "rate < 0"))); r%[1]d`, i))
				contains(b, a.HTML, "<img")
				all[k] = append(all[k], a.Seconds)
			}
		}
		own := all[0][len(all[0])-30:]
		early, late = append(early, own[:3]...), append(late, own[27:]...)
		for _, n := range notebooks {
			n.shutDown()
		}
	}
	b.ReportMetric(median(early), "s/3rd")
	b.ReportMetric(median(late), "s/30th")
	b.ReportMetric(median(all[0]), "s/cell")
	if *against != "" {
		b.ReportMetric(median(all[1]), "s/theirs")
		b.ReportMetric(median(all[0])/median(all[1]), "ratio")
	}
}

// BenchmarkFirstHelp reports the time to the first completion in a kernel that has just started.
func BenchmarkFirstHelp(b *testing.B) {
	var times []float64
	for b.Loop() {
		n := open(b)
		a := n.ask(request{Do: "complete", Code: "uint.Ver‸"})
		contains(b, fmt.Sprint(a.Matches), "Verify")
		times = append(times, a.Seconds)
		n.shutDown()
	}
	b.ReportMetric(median(times), "s/help")
}

// BenchmarkInterrupt reports the time from an interrupt to the end of a cell
// that is solving, and of one that heeds nothing.
func BenchmarkInterrupt(b *testing.B) {
	n := open(b)
	n.run(aurora)
	interrupt := func(code, at string) float64 {
		a := n.ask(request{Do: "execute", Code: code, InterruptAt: at})
		if a.Ename != "Interrupted" {
			b.Fatalf("%s\nwas not interrupted: %+v", code, a)
		}
		return a.Seconds
	}
	var solving, looping []float64
	for b.Loop() {
		solving = append(solving, interrupt(slowCell, firstBracket))
		looping = append(looping, interrupt("println(\"spinning\")\nfor {}", "spinning"))
	}
	b.ReportMetric(median(solving), "s/solver")
	b.ReportMetric(median(looping), "s/loop")
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
