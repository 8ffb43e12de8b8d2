package models

import (
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

func TestShippedModelsMeetTheirClaimsAsDocumented(t *testing.T) {
	eachSystem(t, func(t *testing.T, s shipped) {
		want := uint.Holds
		if s.name == "cardinality" {
			want = uint.Violated
		}
		if checked := uint.Must(Check(uint.Must(Load(s.name)), uint.TimeLimit(0))); len(checked.Cells) == 0 || checked.Count(want) != len(checked.Cells) {
			t.Errorf("want every claim to be %q:\n%v", want, checked)
		}
	})
}

// rewired returns a shipped model with something else made of its inputs x and outputs y.
func rewired(name string, head func(b *graph.Builder, x, y graph.ID) graph.ID) *uint.Model {
	m := uint.Must(Load(name))
	b := graph.NewBuilder(len(m.Features))
	g := uint.Must(b.Finish(head(b, b.Input(), b.Inline(uint.GraphOf(m), b.Input()))))
	return uint.Must(uint.ModelOfGraph(g, m.Description(), uint.UserFile, ""))
}

func TestAContraryModelBreaksEveryClaim(t *testing.T) {
	from := func(v float64) func(*graph.Builder, graph.ID, graph.ID) graph.ID {
		return func(b *graph.Builder, _, y graph.ID) graph.ID { return b.Binary(graph.Sub, b.Const(v), y) }
	}
	for _, m := range []*uint.Model{rewired("aurora", from(0)), rewired("index", from(1)), rewired("bloom", from(1)),
		rewired("pensieve", func(b *graph.Builder, _, y graph.ID) graph.ID { return b.Gather([]int32{5, 3, 1, 2, 4, 0}, y) }),
	} {
		checked := uint.Must(Check(m, uint.TimeLimit(0)))
		for _, cell := range checked.Cells {
			// A contrary sender speeds up on a bad link, so it has recovered at once.
			if cell.Verdict != uint.Violated && !strings.HasPrefix(checked.RowLabels[cell.Row], "temp") {
				t.Errorf("%s: %s: %s", m.Name, checked.RowLabels[cell.Row], cell.Verdict)
			}
		}
	}
	stuck := uint.Must(Check(rewired("aurora", func(b *graph.Builder, _, y graph.ID) graph.ID { return b.Binary(graph.Sub, y, b.Const(100)) })))
	if last := stuck.Cells[len(stuck.Cells)-1]; last.Verdict != uint.Violated {
		t.Errorf("a sender that never speeds up: %s: %s", last.Statement, last.Verdict)
	}
}

func TestASchedulerThatFavoursWorkBreaksItsClaims(t *testing.T) {
	// Each stage scores its own work alone, so whoever claims enough is picked.
	greedy := rewired("scheduler", func(b *graph.Builder, x, _ graph.ID) graph.ID {
		var work []int32
		for stage := range int32(20) {
			work = append(work, 5*stage+3)
		}
		return b.Gather(work, x)
	})
	if checked := uint.Must(Check(greedy)); checked.Cells[0].Verdict != uint.Violated {
		t.Error(checked)
	}
}

func TestAShareOfATableIsCounted(t *testing.T) {
	m := uint.Must(Bloom())
	entries := make([]uint.Entry, 10)
	for i := range entries {
		entries[i] = uint.Entry{Lo: m.Sample(i), Hi: m.Sample(i), Range: uint.Interval{Min: -1, Max: 2}}
	}
	entries[3].Range.Min, entries[7].Range.Min = 1.5, 1.5
	for share, want := range map[float64]uint.Verdict{0.75: uint.Holds, 0.8: uint.Holds, 0.85: uint.Violated} {
		if got := uint.Must(Claim{Property: uint.Entries(entries), Share: share}.verify(m, nil)).Verdict; got != want {
			t.Errorf("8 of 10 entries hold, and a share of %v is %s", share, got)
		}
	}
}
