package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const highsVersion = "1.11.0"

// solvePrograms prints sat if any of the files is feasible, and unsat if none is.
const solvePrograms = `
import sys, highspy
for path in sys.argv[1:]:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.readModel(path)
    solver.run()
    status = solver.getModelStatus()
    if status != highspy.HighsModelStatus.kInfeasible:
        sys.exit(print("sat" if status == highspy.HighsModelStatus.kOptimal else status))
print("unsat")`

// highs gives HiGHS a mixed-integer program for each case of each instance. Writing those is not timed.
func (s *session) highs(ctx context.Context, list []instance) (runs []run, err error) {
	python, err := installPeer(ctx, "highs-"+highsVersion, "highspy=="+highsVersion, "python", "-c", "import highspy")
	if err != nil {
		fmt.Fprintf(os.Stderr, "HiGHS cannot be installed, and is left out: %v\n", err)
		return nil, nil
	}
	for _, in := range list {
		programs, err := writePrograms(ctx, in, s.scratch)
		if err != nil {
			return nil, err
		}
		r := run{instance: in, part: s.part, tool: "HiGHS " + highsVersion, threads: 1}
		limited, cancel := context.WithTimeout(ctx, s.peerLimit)
		stdout, _ := r.timed(exec.CommandContext(limited, python, append([]string{"-c", solvePrograms}, programs...)...)) // its output tells
		r.verdict = verdictIn(limited, stdout)
		cancel()
		runs = append(runs, r)
	}
	s.runs = append(s.runs, runs...)
	return runs, ctx.Err()
}

// writePrograms states each case on the network as our engine has it before any search: without its stable ReLUs, and with CROWN's bounds on the others.
func writePrograms(ctx context.Context, in instance, dir string) (paths []string, err error) {
	g, q, err := in.read(ctx)
	if err != nil {
		return nil, err
	}
	var c specialise.Compiler
	c.Load(ctx, g)
	for _, r := range q.Regions {
		compiled, err := c.Compile(r.Lo, r.Hi, r.Box().Free())
		if err != nil {
			return nil, err
		}
		for _, atoms := range r.Cases {
			n := compiled.Asking(new(reduced.Scratch), slice.Map(atoms, func(atom query.Atom) query.Linear { return atom.Linear }))
			paths = append(paths, filepath.Join(dir, fmt.Sprint("case", len(paths), ".lp")))
			if err := files.Write(paths[len(paths)-1], func(w io.Writer) error { return writeProgram(w, n) }); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

// writeProgram asks for all outputs to be at most zero, in the LP file format, with a binary variable for each ReLU (big M).
func writeProgram(w io.Writer, n *reduced.Net) error {
	terms := func(f reduced.Forms, j int) string {
		var text strings.Builder
		for i := range f.W.Rows {
			if weight := f.W.At(i, j); weight != 0 {
				fmt.Fprintf(&text, " %+.17g v%d", weight, i)
			}
		}
		return text.String()
	}
	fmt.Fprint(w, "Minimize\n 0 v0\nSubject To\n")
	for k, neuron := range n.Neurons {
		if neuron.Fn != relax.Relu {
			return fmt.Errorf("a mixed-integer program cannot state the %s", neuron.Fn.Kind.Traits().Name)
		}
		forms, j := n.Argument(k)
		fmt.Fprintf(w, "%s - z%d = %.17g\n", terms(forms, j), k, -forms.Bias[j])
		fmt.Fprintf(w, " v%[1]d - z%[2]d >= 0\n v%[1]d %+.17[3]g b%[2]d <= 0\n v%[1]d - z%[2]d %+.17[4]g b%[2]d <= %.17[4]g\n", n.Inputs+k, k, -neuron.Hi, -neuron.Lo)
	}
	for j, bias := range n.Out.Bias {
		fmt.Fprintf(w, " 0 zero%s <= %.17g\n", terms(n.Out, j), -bias)
	}
	fmt.Fprint(w, "Bounds\n")
	for v := range n.Vars() {
		fmt.Fprintf(w, " %.17g <= v%d <= %.17g\n", n.Lo[v], v, n.Hi[v])
	}
	for k := range n.Neurons {
		fmt.Fprintf(w, " z%d free\n", k)
	}
	fmt.Fprint(w, "Binary\n")
	for k := range n.Neurons {
		fmt.Fprintf(w, " b%d\n", k)
	}
	_, err := fmt.Fprint(w, "End\n")
	return err
}

// verdictIn reads what a peer has printed under a time limit.
func verdictIn(limited context.Context, stdout []byte) string {
	for line := range strings.SplitSeq(string(stdout), "\n") {
		if line == bench.Sat || line == bench.Unsat {
			return line
		}
	}
	if limited.Err() != nil {
		return bench.Timeout
	}
	return bench.Error
}
