// Package viz shows results as cards, tables and plots, in a notebook or in files.
//
// In a UINT Lab notebook the last expression of a cell shows itself; [Show] does
// the same anywhere else. [TableOf] and [PlotOf] give the parts of a result,
// [Lines], [Bars] and [Scatter] chart any numbers, and [Save] writes any of these
// to a file.
package viz

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/viz/internal/draw"
	"github.com/uintlab/uintlab/viz/internal/tabular"
)

// A view is a card with its picture. A table or a figure by itself has no headline.
type view struct {
	card.Card
	figure *draw.Figure
}

var errUnknown = errors.New("is not a result, a model, a table or a plot")

// viewOf returns the view of v, or an error that wraps errUnknown.
func viewOf(v any) (view, error) {
	unknown := fmt.Errorf("%T %w", v, errUnknown)
	switch value := reflect.ValueOf(v); {
	case !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil():
		return view{}, fmt.Errorf("nil %w", errUnknown)
	case value.Kind() == reflect.Struct: // the methods are those of its pointer
		pointer := reflect.New(value.Type())
		pointer.Elem().Set(value)
		v = pointer.Interface()
	case isOwnList(value.Type()):
		if t, ok := tabular.OfStructs(v); ok && len(t.Columns) > 0 {
			return view{Card: card.Card{Table: t}}, nil
		}
		return view{}, unknown
	}
	switch v := v.(type) {
	case card.Result:
		c := v.Summary()
		return view{c, pictureOf(c)}, nil
	case *Table:
		return view{Card: card.Card{Table: v.inner()}}, nil
	case *Figure:
		return view{figure: v.inner()}, nil
	case *plot.Plot:
		return view{figure: &draw.Figure{Plot: v, Width: 432, Height: 270, Margins: draw.Margins{Foreign: true}}}, nil
	}
	return view{}, unknown
}

// isOwnList says whether the type is a slice of one of this module's types, such as the benchmark suite.
func isOwnList(of reflect.Type) bool {
	module := path.Dir(reflect.TypeFor[Table]().PkgPath()) + "/"
	return of.Kind() == reflect.Slice && strings.HasPrefix(of.Elem().PkgPath(), module)
}

// withView calls use on v's view. Results have exported fields that a user may
// have changed, and gonum/plot panics on what it cannot draw: both become errors.
func withView(v any, use func(view) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this %T cannot be shown: %v", v, cause)
		}
	}()
	w, err := viewOf(v)
	if err != nil {
		return err
	}
	return use(w)
}

// Render is for the kernel, which shows a cell's last value with it. It gives v as HTML
// and as text, or reports false for a value that [Show] would only print.
func Render(v any) (html, text string, ok bool) {
	html, text, err := render(v)
	if err != nil && !errors.Is(err, errUnknown) {
		return notebook.Escape(err.Error()), err.Error(), true
	}
	return html, text, err == nil
}

func render(v any) (html, text string, err error) {
	err = withView(v, func(w view) error {
		if w.figure != nil && w.Headline == "" { // the user has chosen its size
			if err := w.figure.Check(); err != nil {
				return err
			}
		}
		html, text = w.html(), w.text()
		return nil
	})
	return html, text, err
}

// Show displays v in the notebook: a result or a model as a card, a [Table], a
// [Figure] or a gonum *plot.Plot as itself, and anything else as Go prints it.
// Outside a notebook it prints text.
func Show(v any) error {
	html, text, err := render(v)
	if errors.Is(err, errUnknown) {
		return notebook.Send("", fmt.Sprint(v))
	} else if err != nil {
		return err
	}
	return notebook.Send(html, text)
}

// TableOf returns the whole table of a result or a model. A slice of structs
// gives a row for each element and a column for each exported field.
func TableOf(v any) (*Table, error) {
	if t, ok := tabular.OfStructs(v); ok {
		return publicTable(t), nil
	}
	if t, ok := v.(*Table); ok && t != nil {
		return t, nil
	}
	var t *Table
	err := withView(v, func(w view) error {
		if w.Table == nil && w.Verdict == "" {
			return fmt.Errorf("this %T has no table", v)
		} else if w.Excerpt {
			return fmt.Errorf("this %T shows only its first rows: make a table of its Column or its Inputs", v)
		}
		t = publicTable(w.table())
		return nil
	})
	return t, err
}

// table returns the card's table with all that it needs to stand alone.
func (w view) table() *card.Table {
	t := *cmp.Or(w.Table, card.NewTable("verdict").Add(w.Verdict))
	if t.Whole = w.Values; w.Verdict != "" && !slices.Contains(t.Columns, "verdict") {
		t.Whole = append([]card.Value{{Name: "verdict", Value: w.Verdict}}, w.Values...)
	}
	if w.Source != "" {
		var notes []string
		for _, f := range w.Facts {
			if !f.Detail {
				notes = append(notes, f.String())
			}
		}
		t.Title, t.Note = w.caption(), strings.Join(append(notes, w.Source), " · ")
	}
	return &t
}

// PlotOf returns the plot of a result or a model, to be changed, shown or saved.
func PlotOf(v any) (*Figure, error) {
	if f, ok := v.(*Figure); ok && f != nil {
		return f, nil
	}
	var f *Figure
	err := withView(v, func(w view) error {
		if w.figure == nil {
			return fmt.Errorf("this %T has nothing to plot", v)
		}
		if w.Source != "" {
			w.figure.Title.Text, w.figure.Note = w.caption(), w.Source
		}
		f = publicFigure(w.figure)
		return nil
	})
	return f, err
}
