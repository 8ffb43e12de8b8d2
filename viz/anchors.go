package viz

import (
	"fmt"
	"math"

	"github.com/uintlab/uintlab/uint"
)

func anchorView(r *uint.AnchorResult) view {
	table := NewTable("", "pinned", "value", "if it is freed")
	var tracks []track
	pinned := 0
	for _, pin := range r.Pins {
		var value any = count(len(pin.Indices), "feature")
		if len(pin.Indices) == 1 {
			value = r.Reference.Input[pin.Indices[0]]
		}
		freed := "not yet shown to matter"
		if pin.Witness != nil {
			freed = "can give " + pin.Witness.Decision
		}
		table.Add(pin.Name, value, freed)
		for _, i := range pin.Indices {
			tracks = append(tracks, newTrack(r.Model, i, &r.Reference, pin.Witness))
		}
		pinned += len(pin.Indices)
	}
	headline := fmt.Sprintf("Anchor: pinning %d of %s keeps the decision, whatever the others do", pinned, count(len(r.Model.Features), "feature"))
	if len(r.Fixed) > 0 {
		headline = fmt.Sprintf("Anchor: pinning %d of %s keeps the decision, while the %d left out stay as given",
			pinned, count(len(r.Model.Features)-len(r.Fixed), "chosen feature"), len(r.Fixed))
	}
	w := resultView(r.Run, r.Reason, headline)
	w.with("decision", r.Reference.Decision)
	w.with("fewest pins", r.Size.String())
	w.table = table
	w.figure = trackFigure(tracks, trackKey{scale: "each pinned feature on its range", given: "pinned value", found: "if freed, can alter the decision"})
	return w
}

func anchorRangesView(r *uint.AnchorRangesResult) view {
	table := NewTable("", "feature", "given", "keeps the decision").holding(provedRegions, "keeps the decision")
	var tracks []track
	for i, span := range r.Spans {
		t := newTrack(r.Model, span.Feature, &r.Reference, nil)
		t.band = &r.Spans[i].Interval
		table.Add(t.name, t.given, span.Interval)
		tracks = append(tracks, t)
	}
	w := resultView(r.Run, r.Reason, fmt.Sprintf("Anchor ranges: a box over %s keeps the decision, whatever the others do", count(len(r.Spans), "feature")))
	w.with("decision", r.Reference.Decision)
	if r.Samples > 0 {
		w.with("covers", fmt.Sprintf("%d of %s", r.Covered, count(r.Samples, "sample")))
	}
	w.table = table
	w.figure = trackFigure(tracks, trackKey{scale: "each feature on its range", band: "keeps the decision", given: "given input"})
	return w
}

func counterfactualView(r *uint.CounterfactualResult) view {
	if math.IsInf(r.Distance.Lower, 1) {
		w := resultView(r.Run, r.Reason, "No counterfactual: it is proved that no allowed input meets the target")
		w.with("target", r.Target)
		w.with("decision", r.Reference.Decision)
		return w
	}
	w := resultView(r.Run, r.Reason, "Closest counterfactual")
	w.with("target", r.Target)
	w.with("distance", fmt.Sprintf("%s (%s)", bracketText(r.Distance), r.Metric))
	if r.Witness == nil {
		w.with("found", "none yet")
		return w
	}
	w.headline += ": change " + count(len(r.Changed), "feature")
	w.with("decision", decisionChange(&r.Reference, r.Witness))
	w.table = NewTable("", "feature", "given", "counterfactual", "change").holding(witnessValues, "counterfactual")
	var tracks []track
	for _, i := range r.Changed {
		t := newTrack(r.Model, i, &r.Reference, r.Witness)
		w.table.Add(t.name, t.given, t.found, t.found-t.given)
		tracks = append(tracks, t)
	}
	w.figure = trackFigure(tracks, trackKey{scale: "each changed feature on its range", given: "given input", found: "counterfactual"})
	return w
}
