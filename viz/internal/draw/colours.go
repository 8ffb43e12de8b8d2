package draw

import (
	"fmt"
	"image/color"
)

// RGB returns the colour 0xRRGGBB.
func RGB(v uint32) color.NRGBA { return color.NRGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255} }

// The hues follow Okabe and Ito's colour-blind safe palette, at a lightness that
// stands out on both white and black. No plot relies on colour alone.
var (
	Blue      = RGB(0x1f7fc1)
	Vermilion = RGB(0xd95f0e)
	Green     = RGB(0x009e73)
	Purple    = RGB(0xc06c9f)
	Amber     = RGB(0xc08a00)
	sky       = RGB(0x4aa8dc)
	Grey      = RGB(0x80868f)

	// Ink is for text and axes. In a notebook it gives way to one that suits the theme.
	Ink = RGB(0x24292f)
	// InkOnFill is for text on a pale fill, whatever the theme.
	InkOnFill = RGB(0x16191d)
	White     = RGB(0xffffff)

	SeriesColours = []color.NRGBA{Blue, Vermilion, Green, Purple, Amber, sky, Grey}
	// AreaColours are Paul Tol's light scheme, which is made to carry dark labels.
	AreaColours = []color.NRGBA{RGB(0x77aadd), RGB(0xee8866), RGB(0xeedd88), RGB(0x99ddff), RGB(0xffaabb), RGB(0x44bb99), RGB(0xbbcc33), RGB(0xaaaa00)}
)

// Translucent returns c with an opacity from 0 to 1.
func Translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// Darker gives a background for white text.
func Darker(c color.NRGBA) color.NRGBA {
	return color.NRGBA{c.R - c.R/5, c.G - c.G/5, c.B - c.B/5, c.A}
}

// Hex spells a colour as HTML does.
func Hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
