package draw

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/words"
)

// A notebook's picture has no background. Its ink follows the page's colour
// scheme where the browser passes that on, and either ink is legible on both.
const themedInk = `<style>svg{color:#59616b}@media(prefers-color-scheme:dark){svg{color:#a0a7b1}}</style>`

// An svgCanvas is a vg.Canvas that writes far less than gonum's own, names fonts
// that every browser has, and leaves the ink's colour to a style.
type svgCanvas struct {
	out strings.Builder
	svgState
	saved []svgState
}

type svgState struct {
	colour color.NRGBA
	width  vg.Length
	dashes []vg.Length
	matrix [6]float64 // from gonum's coordinates to the picture's, as in SVG's matrix()
}

// newSVG starts a canvas of the given size, which is shown at that size times scale.
func newSVG(width, height, scale vg.Length, style string) *svgCanvas {
	c := &svgCanvas{svgState: svgState{colour: RGB(0), width: 1, matrix: [6]float64{1, 0, 0, -1, 0, height.Points()}}}
	fmt.Fprintf(&c.out, `<svg xmlns="http://www.w3.org/2000/svg" width="%spt" height="%spt" viewBox="0 0 %s %s" `+
		`color="%s" font-family="Arial,'Liberation Sans',Helvetica,sans-serif" stroke-linejoin="round">%s`,
		short((scale * width).Points()), short((scale * height).Points()), short(width.Points()), short(height.Points()), Hex(Ink), style)
	return c
}

func (c *svgCanvas) finish() []byte { return []byte(c.out.String() + "</svg>\n") }

func short(v float64) string { return strconv.FormatFloat(math.Round(v*100)/100, 'f', -1, 64) }

func (c *svgCanvas) SetLineWidth(w vg.Length)                    { c.width = w }
func (c *svgCanvas) SetLineDash(dashes []vg.Length, _ vg.Length) { c.dashes = dashes }
func (c *svgCanvas) Push()                                       { c.saved = append(c.saved, c.svgState) }
func (c *svgCanvas) Pop()                                        { c.svgState, c.saved = c.saved[len(c.saved)-1], c.saved[:len(c.saved)-1] }
func (c *svgCanvas) Scale(x, y float64)                          { c.matrix = c.times(x, 0, 0, y, 0, 0) }
func (c *svgCanvas) Translate(p vg.Point)                        { c.matrix = c.times(1, 0, 0, 1, p.X.Points(), p.Y.Points()) }

func (c *svgCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.matrix = c.times(cos, sin, -sin, cos, 0, 0)
}

func (c *svgCanvas) SetColor(colour color.Color) {
	if colour == nil {
		colour = color.Black
	}
	c.colour = color.NRGBAModel.Convert(colour).(color.NRGBA)
}

func (c *svgCanvas) times(xx, xy, yx, yy, x, y float64) [6]float64 {
	m := c.matrix
	return [6]float64{m[0]*xx + m[2]*xy, m[1]*xx + m[3]*xy, m[0]*yx + m[2]*yy, m[1]*yx + m[3]*yy, m[0]*x + m[2]*y + m[4], m[1]*x + m[3]*y + m[5]}
}

func (c *svgCanvas) point(p vg.Point) string {
	m := c.times(1, 0, 0, 1, p.X.Points(), p.Y.Points())
	return short(math.Round(m[4]*10)/10) + " " + short(math.Round(m[5]*10)/10)
}

// placed returns the attributes that put upright text or an image at p.
func (c *svgCanvas) placed(p vg.Point) string {
	m := c.times(1, 0, 0, -1, p.X.Points(), p.Y.Points())
	if [4]float64(m[:4]) == [4]float64{1, 0, 0, 1} {
		return fmt.Sprintf(`x="%s" y="%s"`, short(m[4]), short(m[5]))
	}
	return fmt.Sprintf(`transform="matrix(%.4f %.4f %.4f %.4f %s)"`, m[0], m[1], m[2], m[3], c.point(p))
}

func (c *svgCanvas) paint(attribute string) string {
	name := Hex(c.colour)
	if name == Hex(Ink) {
		name = "currentColor"
	}
	if c.colour.A == 255 {
		return fmt.Sprintf(`%s="%s"`, attribute, name)
	}
	return fmt.Sprintf(`%s="%s" %[1]s-opacity="%[3]s"`, attribute, name, short(float64(c.colour.A)/255))
}

func (c *svgCanvas) Fill(path vg.Path) {
	fmt.Fprintf(&c.out, `<path d="%s" %s/>`, c.outline(path), c.paint("fill"))
}

func (c *svgCanvas) Stroke(path vg.Path) {
	if c.width <= 0 {
		return
	}
	fmt.Fprintf(&c.out, `<path d="%s" fill="none" %s stroke-width="%s"`, c.outline(path), c.paint("stroke"), short(c.width.Points()))
	if len(c.dashes) > 0 {
		fmt.Fprintf(&c.out, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(c.dashes), "[]"))
	}
	c.out.WriteString("/>")
}

func (c *svgCanvas) outline(path vg.Path) string {
	var d strings.Builder
	lineTo := func(p vg.Point) { d.WriteString(string("ML"[min(d.Len(), 1)]) + c.point(p)) }
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			d.WriteString("M" + c.point(part.Pos))
		case vg.LineComp:
			lineTo(part.Pos)
		case vg.ArcComp:
			on := func(share float64) vg.Point {
				sin, cos := math.Sincos(part.Start + share*part.Angle)
				return part.Pos.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(part.Radius))
			}
			lineTo(on(0))
			radius, clockwise := short(part.Radius.Points()*math.Hypot(c.matrix[0], c.matrix[1])), 0
			if part.Angle*(c.matrix[0]*c.matrix[3]-c.matrix[1]*c.matrix[2]) > 0 {
				clockwise = 1
			}
			// One SVG arc cannot be a whole circle.
			fmt.Fprintf(&d, "A%[1]s %[1]s 0 0 %[2]d %[3]sA%[1]s %[1]s 0 0 %[2]d %[4]s", radius, clockwise, c.point(on(0.5)), c.point(on(1)))
		case vg.CurveComp:
			d.WriteByte("LQC"[len(part.Control)])
			for _, p := range part.Control {
				d.WriteString(c.point(p) + " ")
			}
			d.WriteString(c.point(part.Pos))
		case vg.CloseComp:
			d.WriteByte('Z')
		}
	}
	return d.String()
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	fmt.Fprintf(&c.out, `<text %s font-size="%s" %s`, c.placed(at), short(face.Font.Size.Points()), c.paint("fill"))
	switch face.Font.Variant {
	case "Sans":
	case "Mono":
		c.out.WriteString(` font-family="'Courier New','Liberation Mono',monospace"`)
	default:
		c.out.WriteString(` font-family="'Times New Roman','Liberation Serif',serif"`)
	}
	if face.Font.Weight > 0 {
		c.out.WriteString(` font-weight="bold"`)
	}
	if face.Font.Style > 0 {
		c.out.WriteString(` font-style="italic"`)
	}
	fmt.Fprintf(&c.out, ">%s</text>", html.EscapeString(words.OneLine(text)))
}

func (c *svgCanvas) DrawImage(rect vg.Rectangle, img image.Image) {
	fmt.Fprintf(&c.out, `<image %s width="%s" height="%s" preserveAspectRatio="none" href="%s"/>`,
		c.placed(vg.Point{X: rect.Min.X, Y: rect.Max.Y}), short(rect.Size().X.Points()), short(rect.Size().Y.Points()), pngAddress(img))
}

func pngAddress(img image.Image) string {
	var data bytes.Buffer
	_ = png.Encode(&data, img) // fails only for an empty image, which then shows as nothing
	return dataAddress("image/png", data.Bytes())
}

func dataAddress(mime string, data []byte) string {
	return "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)
}
