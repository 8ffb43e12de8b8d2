package viz

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
	"github.com/uintlab/uintlab/viz/internal/tabular"
)

// Column is the [Width] of one column of a two-column paper. It fits ACM's and IEEE's styles.
const Column = 240

// Option fits what [Save] writes to a paper. One that the file's form has no use for is an error.
type Option struct {
	name  string
	width float64
	label string
}

// Bare leaves out the title of a plot or a table, and the note below it.
func Bare() Option { return Option{name: "Bare"} }

// Width is that of a plot, or the most that a LaTeX table takes, in points.
func Width(points float64) Option { return Option{name: "Width", width: points} }

// Label names a LaTeX table for \ref. By default the table in margins.tex is tab:margins.
func Label(name string) Option { return Option{name: "Label", label: name} }

// Save writes v to a file. The extension chooses the form: .svg, .png or .pdf
// for its plot; .csv, .md or .tex for its table; .html for its card; .json for
// all of a result, as [uint.SaveResult] writes it.
func Save(v any, path string, options ...Option) error {
	if r, ok := v.(uint.AnyResult); ok && len(options) == 0 && strings.EqualFold(filepath.Ext(path), ".json") {
		return uint.SaveResult(r, path)
	}
	err := files.Write(path, func(w io.Writer) error { return write(w, v, filepath.Base(path), options) })
	if _, named := errors.AsType[*files.WriteError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("saving %s: %w", path, err)
}

// settings are the options of one file. Each is the zero Option unless it was given.
type settings struct{ bare, width, label Option }

func settingsOf(options []Option, extension string) (s settings, err error) {
	takes := func(o Option, extensions ...string) Option {
		if !slices.Contains(extensions, extension) {
			err = fmt.Errorf("the option %s is only for %s", o.name, strings.Join(extensions, ", "))
		}
		return o
	}
	for _, o := range options {
		switch o.name {
		case "Bare":
			s.bare = takes(o, ".svg", ".png", ".pdf", ".md", ".tex")
		case "Width":
			if s.width = takes(o, ".svg", ".png", ".pdf", ".tex"); !(o.width >= 72 && o.width <= 3600) {
				return s, fmt.Errorf("the width is %v, and must be from 72 to 3600 points, of which an inch has 72", o.width)
			}
		case "Label":
			if s.label = takes(o, ".tex"); o.label != asLabel(o.label) || o.label == "" {
				return s, fmt.Errorf("the label %q must be made of the letters A to Z, digits and the signs : . _ -", o.label)
			}
		}
	}
	return s, err
}

func asLabel(name string) string {
	return regexp.MustCompile(`[^\w:.-]+`).ReplaceAllString(name, "-")
}

func write(w io.Writer, v any, name string, options []Option) error {
	extension := strings.ToLower(filepath.Ext(name))
	s, err := settingsOf(options, extension)
	switch {
	case !slices.Contains([]string{".svg", ".png", ".pdf", ".csv", ".md", ".tex", ".html", ".json"}, extension):
		return errors.New("the name must end in .svg, .png, .pdf, .csv, .md, .tex, .html or .json")
	case err != nil:
		return err
	case extension == ".json":
		return fmt.Errorf("only a result can be saved as JSON, and not this %T", v)
	case extension == ".html":
		return writePage(w, v)
	case extension == ".csv" || extension == ".md" || extension == ".tex":
		return s.writeTable(w, v, strings.TrimSuffix(name, filepath.Ext(name)), extension)
	}
	return s.writePlot(w, v, extension)
}

func writePage(w io.Writer, v any) error {
	html, _, err := render(v)
	if err == nil {
		_, err = io.WriteString(w, pageStart+html+"\n")
	}
	return err
}

func (s settings) writeTable(w io.Writer, v any, stem, extension string) error {
	public, err := TableOf(v)
	if err != nil {
		return err
	}
	t := public.inner()
	if s.bare.name != "" {
		t.Title, t.Note = "", ""
	}
	page := tabular.Page{Width: s.width.width, Label: s.label.label}
	if page.Label == "" && t.Title != "" {
		page.Label = "tab:" + asLabel(stem)
	}
	return tabular.Write(w, t, extension, page)
}

func (s settings) writePlot(w io.Writer, v any, extension string) error {
	public, err := PlotOf(v)
	if err != nil {
		return err
	}
	return withView(public, func(shown view) error {
		f := shown.figure
		if err := f.Check(); err != nil {
			return err
		}
		if s.bare.name != "" {
			p := *f.Plot // the user's own stays as it is
			f.Plot, p.Title.Text, f.Note = &p, "", ""
		}
		if s.width.name != "" {
			f.Resize(vg.Length(s.width.width))
		}
		return draw.Write(w, f, extension)
	})
}
