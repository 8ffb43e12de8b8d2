package draw

import (
	"slices"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

func TestJoinedPolygonsKeepTheirHole(t *testing.T) {
	var ring [][]XY
	for i := range 9 {
		if x, y := float64(i%3), float64(i/3); i != 4 {
			ring = append(ring, Rectangle(x, y, x+1, y+1))
		}
	}
	slices.Reverse(ring[0])
	area, corners := 0.0, 0
	for _, loop := range Outline(ring, [2]Extent{Spanning(0, 4), Spanning(0, 4)}) {
		for i, from := range loop {
			to := loop[(i+1)%len(loop)]
			area, corners = area+(from[0]*to[1]-from[1]*to[0])/2, corners+1
		}
	}
	if area != 8 || corners != 12+4 {
		t.Errorf("area %v, with %d corners", area, corners)
	}
}

func TestPDFDrawsOtherThanASCIIAsOutlines(t *testing.T) {
	var recorded recorder.Canvas
	face := font.DefaultCache.Lookup(textStyle(10).Font, 10)
	unicodeText{&recorded}.FillString(face, vg.Point{}, "rate")
	unicodeText{&recorded}.FillString(face, vg.Point{}, "ε·")
	_, plain := recorded.Actions[0].(*recorder.FillString)
	outline, drawn := recorded.Actions[1].(*recorder.Fill)
	if !plain || !drawn || len(outline.Path) < 10 {
		t.Fatalf("actions %v", recorded.Actions)
	}
	for _, part := range outline.Path {
		if at := part.Pos; at.X < 0 || at.X > face.Width("ε·") || at.Y < -1 || at.Y > 7 {
			t.Errorf("%v is outside the text", at)
		}
	}
}
