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
	if slices.Equal(os.Args[1:], []string{workerCommand().name}) {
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
	for _, c := range commands() {
		var help bytes.Buffer
		if status := run(t.Context(), []string{c.name, "--help"}, &help, &help); status != 0 {
			t.Errorf("%s --help: status %d:\n%s", c.name, status, &help)
		}
		if c.summary == "" || c.name == "supports" { // the standard fixes the options of supports
			continue
		}
		flags := names(`(?m)^  --?([a-z][a-z-]*)`, help.String())
		synopses := names(`(?m)^uintlab `+c.name+`( .*|)$`, manual)
		if documented := names(inSynopsis, strings.Join(synopses, " ")); len(synopses) == 0 || !slices.Equal(documented, flags) {
			t.Errorf("%s has the flags %q, and the manual gives %q", c.name, flags, synopses)
		}
		for _, name := range names(inSynopsis, " "+c.usage) {
			if !slices.Contains(flags, name) {
				t.Errorf("the usage of %s has --%s, which its help does not explain", c.name, name)
			}
		}
	}
}
