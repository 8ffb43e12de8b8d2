package viz

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/viz/internal/draw"
)

// Figure is a gonum plot with a size, in a style that suits light and dark pages.
type Figure struct {
	*plot.Plot
	Width, Height vg.Length // of the plot; the title and the key come on top

	around draw.Margins
}

// String names the figure, for places that cannot show it.
func (f *Figure) String() string {
	if f == nil {
		return "[plot]"
	}
	return f.inner().String()
}

func (f *Figure) inner() *draw.Figure {
	return &draw.Figure{Plot: f.Plot, Width: f.Width, Height: f.Height, Margins: f.around}
}

func publicFigure(f *draw.Figure) *Figure { return &Figure{f.Plot, f.Width, f.Height, f.Margins} }
