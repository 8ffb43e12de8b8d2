package main

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// TestMain lets bench, which starts its own program as its worker, start this one.
func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{workerCommand().Name()}) {
		main()
	}
	m.Run()
}

// Every flag is a promise, so the usage line and the manual must have just those that the command has.
func TestHelpAndManualNameEveryFlag(t *testing.T) {
	manual := string(uint.Must(os.ReadFile("../../docs/commands.md")))
	names := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	const inSynopsis = `[ \[]--?([a-z][a-z-]*)`
	for _, c := range rootCommand().Commands() {
		var help bytes.Buffer
		if status := run(t.Context(), []string{c.Name(), "--help"}, &help, &help); status != 0 {
			t.Errorf("%s --help: status %d:\n%s", c.Name(), status, &help)
		}
		if c.Hidden || c.Name() == "supports" { // the standard fixes the options of supports
			continue
		}
		flags := names(`(?m)^ +--?([a-z][a-z-]*)`, strings.Replace(help.String(), "-h, --help", "", 1))
		synopses := names(`(?m)^uintlab `+c.Name()+`( .*|)$`, manual)
		if documented := names(inSynopsis, strings.Join(synopses, " ")); len(synopses) == 0 || !slices.Equal(documented, flags) {
			t.Errorf("%s has the flags %q, and the manual gives %q", c.Name(), flags, synopses)
		}
		for _, name := range names(inSynopsis, c.Use) {
			if !slices.Contains(flags, name) {
				t.Errorf("the usage of %s has --%s, which its help does not explain", c.Name(), name)
			}
		}
	}
}

func TestCommandLines(t *testing.T) {
	files := rampSpecs()
	files["-sat.vnnlib"] = files["sat.vnnlib"]
	inRampFolder(t, files)
	wantCommand(t, "help", 0, "verify", "completion")
	wantCommand(t, "", 2, "verify")
	wantCommand(t, "verify --threads 1 -- ramp.onnx -sat.vnnlib", 0, "violated")
	wantCommand(t, "run absent.ipynb -p shift -3 -r label --html --out copies", 1, "absent.ipynb")
	wantRefusals(t, 2, map[string]string{
		"verfy ramp.onnx --json":             "there is no command",
		"doctor now":                         `unexpected argument "now"`,
		"run a.ipynb -p seed=7 --out copies": "two words",
		"run a.ipynb --out copies -p seed":   "two words",
		"lab --port 65536":                   "--port",
		"generate bloom --seed 4294967296":   "--seed",
	})
}

func TestTheShellCompletesNames(t *testing.T) {
	wantCommand(t, "completion bash", 0, "__start_uintlab")
	for line, name := range map[string]string{
		"ver": "verify", "explain coun": "counterfactual", "explain radius --model uint/": "uint/aurora0",
		"verify --engine p": "plain-z3", "train pen": "pensieve", "generate aur": "aurora-101",
	} {
		wantCommand(t, "__complete "+line, 0, name)
	}
}
