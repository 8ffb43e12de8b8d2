package viz

import (
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// pictureOf draws the subject of a card. It returns nil if there is nothing to draw.
func pictureOf(c card.Card) *draw.Figure {
	switch r := c.Subject.(type) {
	case *uint.Result:
		return verdictFigure(r, c.Features)
	case *uint.Sweep:
		return sweepFigure(r)
	case *uint.RadiusResult:
		return radiusFigure(r, c.Features)
	case *uint.ImportanceResult:
		return importanceFigure(r)
	case *uint.SensitivityResult:
		return sensitivityFigure(r)
	case *uint.RangeResult:
		return rangeFigure(r)
	case *uint.ChangeResult:
		if r.OneInput() {
			return witnessFigure(r.Model, c.Features, nil, r.First, nil, "worst input")
		} else if r.First != nil {
			return witnessFigure(r.Model, c.Features, r.First, r.Second, nil, "second input")
		}
	case *uint.AnchorResult:
		return anchorFigure(r)
	case *uint.AnchorRangesResult:
		return spansFigure(r)
	case *uint.CounterfactualResult:
		key := trackKey{scale: "each changed feature on its range", given: "given input", found: "counterfactual"}
		return trackFigure(newTracks(r.Model, c.Features, &r.Reference, r.Witness), key)
	case *uint.BoundaryResult:
		return boundaryFigure(r)
	case *uint.ProbabilityResult:
		if r.Verdict != uint.Vacuous && r.Map != nil {
			return sliceFigure(r.Model, r.Map)
		}
	case *uint.UnitsResult:
		if len(r.Cells) > 0 {
			return mapFigure(r.Model, &r.Map)
		}
	case *uint.RatesResult:
		return ratesFigure(r)
	case *uint.WorstErrorResult:
		return errorFigure(r)
	case *uint.Model:
		return modelFigure(r)
	default:
		return dataPicture(c)
	}
	return nil
}

func verdictFigure(r *uint.Result, features []int) *draw.Figure {
	switch {
	case len(r.Parts) > 0:
		return partFigure(r)
	case r.Verdict == uint.Vacuous:
		return nil
	case r.Table != nil:
		return entriesFigure(r.Table)
	case r.Trace != nil && len(r.Trace.Points) == 1 && r.Witness != nil:
		return witnessFigure(r.Model, features, nil, r.Witness, r.Region, "counterexample")
	case r.Trace != nil && len(r.Trace.Points) > 0:
		return traceFigure(r.Model, features, r.Trace)
	case r.Curve != nil && len(r.Curve.X) > 1:
		return curveFigure(r.Model, r.Curve)
	case r.Witness != nil:
		return witnessFigure(r.Model, features, r.Reference, r.Witness, r.Region, "counterexample")
	}
	tracks := newTracks(r.Model, features, r.Reference, nil)
	for k, i := range features {
		tracks[k].band = &r.Region[i]
	}
	return trackFigure(tracks, trackKey{scale: "each free feature on its range", band: "covered by the property", given: "given input"})
}

// partFigure is the picture of the first part that has the verdict of the whole, and shows one.
func partFigure(r *uint.Result) *draw.Figure {
	for _, part := range r.Parts {
		c := (&uint.Result{Run: r.Run, Outcome: part}).Summary()
		if part.Verdict != r.Verdict || !c.ShowsPicture() {
			continue
		}
		if f := pictureOf(c); f != nil {
			return f
		}
	}
	return nil
}

// witnessFigure draws the features of a witness, each on the region if there is one.
func witnessFigure(m uint.Info, features []int, given, witness *uint.Point, region []uint.Interval, what string) *draw.Figure {
	key := trackKey{scale: "each feature on its range", given: "given input", found: what}
	if region != nil {
		key.scale = "each feature on its allowed values"
	}
	if lanes := lanesOf(m, features); len(features) > card.Rows && lanes != nil {
		return historyFigure(m, lanes, given, witness, region, key)
	}
	return trackFigure(onRegion(newTracks(m, features, given, witness), region), key)
}

func anchorFigure(r *uint.AnchorResult) *draw.Figure {
	var tracks []track
	for _, pin := range r.Pins {
		tracks = append(tracks, newTracks(r.Model, pin.Indices, &r.Reference, pin.Witness)...)
	}
	return trackFigure(tracks, trackKey{scale: "each pinned feature on its range", given: "pinned value", found: "if freed, can alter the decision"})
}

func spansFigure(r *uint.AnchorRangesResult) *draw.Figure {
	tracks := make([]track, len(r.Spans))
	for k, span := range r.Spans {
		tracks[k] = newTrack(r.Model, span.Feature, &r.Reference, nil)
		tracks[k].band = &span.Interval
	}
	return trackFigure(tracks, trackKey{scale: "each feature on its range", band: "keeps the decision", given: "given input"})
}

func modelFigure(m *uint.Model) *draw.Figure {
	var sample *uint.Point
	if len(m.Samples) > 0 {
		sample = &uint.Point{Input: m.Samples[0]}
	}
	tracks := make([]track, len(m.Features))
	for i := range tracks {
		tracks[i] = newTrack(m.Info, i, sample, nil)
	}
	return trackFigure(tracks, trackKey{scale: "each feature on its range", given: "sample 0"})
}
