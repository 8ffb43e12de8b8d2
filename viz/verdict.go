package viz

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/uint"
)

func verdictView(r *uint.Result) view {
	w := resultView(r.Run, uint.Settled, cmp.Or(r.Statement, "the property"))
	w.badge = badgeOf(r.Verdict)
	if len(r.Parts) > 0 {
		return w.withParts(r)
	} else if r.Table != nil && r.Verdict != uint.Vacuous {
		return w.withEntries(r)
	}
	switch r.Verdict {
	case uint.Unknown:
		w.with("why", r.Why())
	case uint.Vacuous:
		w.with("why", "no input meets its conditions, so it says nothing about the model")
		return w
	}
	w.with("margin", bracketText(r.Margin))
	if r.Witness != nil {
		w.with("decision", decisionChange(r.Reference, r.Witness))
		w.with("replayed", replayed(r))
		w.table, w.figure = witnessParts(r.Model, r.Reference, r.Witness, r.Region, "counterexample")
	} else {
		if r.Reference != nil {
			w.with("decision", r.Reference.Decision)
		}
		w.table, w.figure = regionParts(r.Model, r.Reference, r.Region)
		w.inline = neither
	}
	if r.Curve != nil {
		w.addCurve(r)
	}
	if r.Trace != nil {
		w.addTrace(r)
	}
	return w
}

func replayed(r *uint.Result) string {
	switch {
	case r.Nearest:
		return "it comes nearest to the equality"
	case !r.RealArithmetic:
		return "in the file's number types, however a runtime rounds"
	case r.Float32:
		return "in real arithmetic and in float32"
	}
	return "in real arithmetic"
}

func decisionChange(from, to *uint.Point) string {
	if from == nil {
		return to.Decision
	}
	return from.Decision + " → " + to.Decision
}

// witnessParts tabulates every feature of a witness, the telling ones first, and plots those.
func witnessParts(m uint.Info, given, witness *uint.Point, region []uint.Interval, what string) (*Table, *Figure) {
	table, key := NewTable("", "feature", what).holding(witnessValues, what), trackKey{scale: "each feature on its range", given: "given input", found: what}
	if given != nil {
		table.Columns = []string{"feature", "given", what, "change"}
	}
	if region != nil {
		key.scale = "each feature on its allowed values"
		if given == nil {
			table.Columns = append(table.Columns, "allowed")
		}
	}
	order, telling := tellingFirst(m, given, witness, region)
	var tracks []track
	for rank, i := range order {
		t := newTrack(m, i, given, witness)
		switch {
		case given != nil:
			table.Add(t.name, t.given, t.found, t.found-t.given)
		case region != nil:
			table.Add(t.name, t.found, region[i])
		default:
			table.Add(t.name, t.found)
		}
		if region != nil {
			t.scale = region[i]
		}
		if rank < telling {
			tracks = append(tracks, t)
		}
	}
	table.shown = min(telling, cardRows)
	if lanes := lanesOf(m, order[:telling]); telling > cardRows && lanes != nil {
		return table, historyFigure(m, lanes, given, witness, region, key)
	}
	return table, trackFigure(tracks, key)
}

// tellingFirst orders the features, and says how many tell something: those that
// moved, the farthest first; failing a reference, those that were free to move;
// failing a region, those that are not zero.
func tellingFirst(m uint.Info, given, witness *uint.Point, region []uint.Interval) (order []int, telling int) {
	weights := make([]float64, len(m.Features))
	for i, f := range m.Features {
		switch {
		case given != nil:
			move := math.Abs(witness.Input[i] - given.Input[i])
			if width := f.Max - f.Min; finite(width) && width > 0 {
				move /= width
			}
			weights[i], _ = strconv.ParseFloat(brief(move), 64) // moves that look equal keep the model's order
		case region != nil && region[i].Min < region[i].Max, region == nil && witness.Input[i] != 0:
			weights[i] = 1
		}
		if order = append(order, i); weights[i] > 0 {
			telling++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order, telling
}

func regionParts(m uint.Info, given *uint.Point, region []uint.Interval) (*Table, *Figure) {
	table := NewTable("", "feature", "covered", "range").holding(provedRegions, "covered")
	var tracks []track
	for i, covered := range region {
		t := newTrack(m, i, given, nil)
		table.Add(t.name, covered, t.scale)
		if t.band = &region[i]; covered.Min < covered.Max {
			tracks = append(tracks, t)
		}
	}
	return table, trackFigure(tracks, trackKey{scale: "each free feature on its range", band: "covered by the property", given: "given input"})
}

func modelView(m *uint.Model) view {
	w := view{headline: cmp.Or(m.Name, "an empty model"), source: whose(m.Info), inline: tableOnly}
	if m.SHA256 != "" {
		w.source += fmt.Sprintf(" · SHA-256 %.12s", m.SHA256)
	}
	w.with("features", fmt.Sprint(len(m.Features)))
	w.with("samples", fmt.Sprint(len(m.Samples)))
	outputs := make([]string, len(m.Outputs))
	for i, o := range m.Outputs {
		outputs[i] = withUnit(o.Name, o.Unit)
	}
	w.with("outputs", listed(outputs))
	w.with("decision", m.RuleText())
	w.with("left out of the data", m.LeftOut.String())
	var sample *uint.Point
	if len(m.Samples) > 0 {
		sample = &uint.Point{Input: m.Samples[0]}
	}
	var tracks []track
	for i := range m.Features {
		tracks = append(tracks, newTrack(m.Info, i, sample, nil))
	}
	w.table, w.figure = groupTable(m.Features), trackFigure(tracks, trackKey{scale: "each feature on its range", given: "sample 0"})
	return w
}

// groupTable has a row for each group, and for each feature that is in none.
func groupTable(features []uint.Feature) *Table {
	var names []string
	members := map[string][]uint.Feature{}
	for _, f := range features {
		name := cmp.Or(f.Group, f.Name)
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = append(members[name], f)
	}
	table := NewTable("", "group", "features", "range")
	for _, name := range names {
		group := members[name]
		span, which := rangeOf(group[0]), group[0].Name
		for _, f := range group {
			span = uint.Interval{Min: min(span.Min, f.Min), Max: max(span.Max, f.Max)}
		}
		if len(group) > 1 {
			which += fmt.Sprintf(" … %s (%d)", group[len(group)-1].Name, len(group))
		}
		table.Add(withUnit(name, group[0].Unit), which, span)
	}
	return table
}
