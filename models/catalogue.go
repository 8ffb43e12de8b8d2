// Package models is the catalogue of ready-made models: those that papers'
// authors published, which are fetched on first use, and those that ship with UINT Lab.
//
// UINT Lab trained the shipped models, on simulators of its own, for the six tasks
// of NN4SysBench. They are not the networks of any paper's authors.
package models

import (
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
)

// An entry is one model of the catalogue.
type entry struct {
	name string
	load func() (*uint.Model, error)
}

func catalogue() []entry {
	return append(slice.Map(systems(), func(s shipped) entry { return entry{s.name, s.load} }), published()...)
}

// Names lists the catalogue. A name with a slash is that of a published model.
func Names() []string { return slice.Map(catalogue(), func(e entry) string { return e.name }) }

// Load returns the model with one of the [Names], such as "uint/aurora0".
func Load(name string) (*uint.Model, error) {
	for _, e := range catalogue() {
		if strings.EqualFold(e.name, name) {
			return e.load()
		}
	}
	return nil, fmt.Errorf("the catalogue has no model %q; %s", name, words.Suggest(name, Names()))
}
