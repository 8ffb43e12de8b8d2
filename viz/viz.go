// Package viz shows results as cards, tables and plots, in a notebook or in files.
//
// In a UINT Lab notebook the last expression of a cell shows itself; [Show] does
// the same anywhere else. [TableOf] and [PlotOf] give the parts of a result,
// [Lines], [Bars] and [Scatter] chart any numbers, and [Save] writes any of these
// to a file.
package viz

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/uint"
)

// A view is everything that can be shown of one value. Any part may be missing.
type view struct {
	badge    badge
	headline string
	facts    []fact
	table    *Table
	figure   *Figure
	inline   parts  // which of the table and the figure a notebook shows
	source   string // which model and whose, and how long it took
}

type fact struct{ label, value string }

type parts uint8

const (
	both        parts = iota
	foldedTable       // the figure says it all, and the table opens on a click
	tableOnly
	neither
)

// A kind makes the view of a value, if that is of its type.
type kind func(v any) (view, bool)

// kinds has a row for each type that can be shown.
func kinds() []kind {
	return []kind{
		kindOf(verdictView),
		kindOf(sweepView),
		kindOf(rangeView),
		kindOf(radiusView),
		kindOf(importanceView),
		kindOf(sensitivityView),
		kindOf(anchorView),
		kindOf(anchorRangesView),
		kindOf(counterfactualView),
		kindOf(boundaryView),
		kindOf(probabilityView),
		kindOf(unitsView),
		kindOf(ratesView),
		kindOf(errorView),
		kindOf(modelView),
		kindOf(tableView),
		kindOf(figureView),
		kindOf(plotView),
		summaryView,
		listView,
	}
}

func kindOf[T any](makeView func(*T) view) kind {
	return func(v any) (view, bool) {
		switch v := v.(type) {
		case *T:
			if v != nil {
				return makeView(v), true
			}
		case T:
			return makeView(&v), true
		}
		return view{}, false
	}
}

var errUnknown = errors.New("is not a result, a model, a table or a plot")

// withView calls use on v's view. Results have exported fields that a user may
// have changed, and gonum/plot panics on what it cannot draw: both become errors.
func withView(v any, use func(view) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this %T cannot be shown: %v", v, cause)
		}
	}()
	for _, k := range kinds() {
		if w, ok := k(v); ok {
			return use(w)
		}
	}
	if value := reflect.ValueOf(v); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return fmt.Errorf("nil %w", errUnknown)
	}
	return fmt.Errorf("%T %w", v, errUnknown)
}

func init() {
	notebook.Render = func(v any) (string, string, bool) {
		html, text, err := render(v)
		if err != nil && !errors.Is(err, errUnknown) {
			return escape(err.Error()), err.Error(), true
		}
		return html, text, err == nil
	}
}

func render(v any) (html, text string, err error) {
	err = withView(v, func(w view) error {
		if w.figure != nil && w.headline == "" { // the user has chosen its size
			if err := w.figure.check(); err != nil {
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
	if t, ok := structTable(v); ok {
		return t, nil
	}
	var t *Table
	err := withView(v, func(w view) error {
		if t = w.table; t == nil {
			return fmt.Errorf("this %T has no table", v)
		}
		if w.source != "" {
			t.Title, t.Note = w.caption(), w.source
		}
		return nil
	})
	return t, err
}

// PlotOf returns the plot of a result or a model, to be changed, shown or saved.
func PlotOf(v any) (*Figure, error) {
	var f *Figure
	err := withView(v, func(w view) error {
		if f = w.figure; f == nil {
			return fmt.Errorf("this %T has nothing to plot", v)
		}
		if w.source != "" {
			f.Title.Text, f.note = w.caption(), w.source
		}
		return nil
	})
	return f, err
}

// Save writes v to a file. The extension chooses the form: .svg, .png or .pdf
// for its plot; .csv, .md or .tex for its whole table; .html for its card.
func Save(v any, path string) error {
	err := files.Write(path, func(w io.Writer) error { return write(w, v, strings.ToLower(filepath.Ext(path))) })
	if _, named := errors.AsType[*files.WriteError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("saving %s: %w", path, err)
}

func write(w io.Writer, v any, extension string) error {
	switch extension {
	case ".svg", ".png", ".pdf":
		f, err := PlotOf(v)
		if err != nil {
			return err
		}
		return withView(f, func(view) error { return f.write(w, extension) })
	case ".csv", ".md", ".tex":
		t, err := TableOf(v)
		if err != nil {
			return err
		}
		return t.write(w, extension)
	case ".html":
		html, _, err := render(v)
		if err == nil {
			_, err = io.WriteString(w, pageStart+html+"\n")
		}
		return err
	}
	return errors.New("the name must end in .svg, .png, .pdf, .csv, .md, .tex or .html")
}

func (w view) caption() string {
	if w.badge.word == "" {
		return w.headline
	}
	return w.badge.word + ": " + w.headline
}

// with adds a fact, unless it has no value.
func (w *view) with(label, value string) {
	if value != "" {
		w.facts = append(w.facts, fact{label, value})
	}
}

// resultView starts the view of a result, which says so if it was left open.
func resultView(run uint.Run, reason uint.Reason, headline string) view {
	w := view{headline: headline, source: fmt.Sprintf("%s · %s · %s", whose(run.Model), run.Method(), duration(run.Elapsed))}
	w.with("inputs", run.Scope)
	if reason != uint.Settled {
		w.badge = badge{"unfinished", "…", amber}
		w.with("stopped", reason.String())
	}
	return w
}

func whose(m uint.Info) string { return m.Name + ", " + m.Origin.String() }
