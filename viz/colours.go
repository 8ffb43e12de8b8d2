package viz

import (
	"fmt"
	"image/color"
)

func rgb(v uint32) color.NRGBA { return color.NRGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255} }

// The hues follow Okabe and Ito's colour-blind safe palette, at a lightness that
// stands out on both white and black. No plot relies on colour alone.
var (
	blue      = rgb(0x1f7fc1)
	vermilion = rgb(0xd95f0e)
	green     = rgb(0x009e73)
	purple    = rgb(0xc06c9f)
	amber     = rgb(0xc08a00)
	sky       = rgb(0x4aa8dc)
	grey      = rgb(0x80868f)

	// ink is for text and axes. In a notebook it gives way to one that suits the theme.
	ink = rgb(0x24292f)
	// inkOnFill is for text on a pale fill, whatever the theme.
	inkOnFill = rgb(0x16191d)
	white     = rgb(0xffffff)

	seriesColours = []color.NRGBA{blue, vermilion, green, purple, amber, sky, grey}
	// areaColours are Paul Tol's light scheme, which is made to carry dark labels.
	areaColours = []color.NRGBA{rgb(0x77aadd), rgb(0xee8866), rgb(0xeedd88), rgb(0x99ddff), rgb(0xffaabb), rgb(0x44bb99), rgb(0xbbcc33), rgb(0xaaaa00)}
)

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// darker gives a background for white text.
func darker(c color.NRGBA) color.NRGBA {
	return color.NRGBA{c.R - c.R/5, c.G - c.G/5, c.B - c.B/5, c.A}
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
