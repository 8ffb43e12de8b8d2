package viz

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/comms"
	"github.com/janpfeifer/gonb/gonbui/protocol"
	"github.com/janpfeifer/gonb/gonbui/widgets"

	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/uint"
)

const (
	sliderSteps     = 200
	firstEpsilon    = 0.01
	mostEpsilon     = 0.25
	exploreLimit    = 2 * time.Second  // for each answer, unless an option says otherwise
	browserPatience = 15 * time.Second // for the sliders to report back
)

// Explore shows sliders for ε and for the features a and b of the input x. As
// they move, a card follows: whether the decision survives moving both features
// by ε, and that box on the decision boundary. The options go to [uint.Verify]
// and [uint.Boundary].
//
// It returns when the user presses Done, and the last card stays. Where there is
// no browser to move the sliders, it shows the first card and returns.
func Explore(m *uint.Model, x []float64, a, b string, options ...uint.Option) error {
	e := &explorer{
		model: m, x: slices.Clone(x), names: [2]string{a, b}, epsilon: firstEpsilon,
		options: append([]uint.Option{uint.TimeLimit(exploreLimit)}, options...),
		moved:   make(chan struct{}, 1), id: gonbui.UniqueId(),
	}
	card, boundary, err := e.answer()
	if err != nil {
		return err
	}
	if !gonbui.IsNotebook || os.Getenv(notebook.Unattended) != "" {
		return notebook.Send(card.html(), card.text())
	}
	ctx, done := context.WithCancel(progress.Context())
	defer done()
	gonbui.UpdateHTML(e.id, e.panel(boundary))
	defer gonbui.UpdateHTML(e.id, "")
	e.show(card)
	if !e.connect(ctx, boundary, done) {
		return gonbui.Error()
	}
	return e.follow(ctx)
}

// An explorer is the state of the sliders.
type explorer struct {
	model   *uint.Model
	names   [2]string
	options []uint.Option
	id      string
	moved   chan struct{}

	mu      sync.Mutex
	x       []float64
	epsilon float64
}

// answer makes the card for where the sliders are now.
func (e *explorer) answer() (card view, boundary *uint.BoundaryResult, err error) {
	e.mu.Lock()
	x, epsilon := slices.Clone(e.x), e.epsilon
	e.mu.Unlock()
	if boundary, err = uint.Boundary(e.model, x, e.names[0], e.names[1], e.options...); err != nil {
		return card, nil, err
	}
	verdict, err := uint.Verify(e.model, uint.Perturbation(x, epsilon, e.names[:]...), e.options...)
	if err != nil {
		return card, nil, err
	}
	card = verdictView(verdict)
	card.table, card.figure, card.inline = NewTable("", "slider", "value"), boundaryFigure(boundary), both
	card.table.Add("ε", epsilon)
	for _, i := range boundary.Features {
		card.table.Add(featureLabel(e.model.Features[i]), x[i])
	}
	markRegion(card.figure, boundary, verdict)
	return card, boundary, nil
}

// markRegion draws what was verified, as far as it lies in the window.
func markRegion(f *Figure, boundary *uint.BoundaryResult, verdict *uint.Result) {
	inside := func(p xy) xy {
		for axis, window := range boundary.Window {
			p[axis] = min(max(p[axis], window.Min), window.Max)
		}
		return p
	}
	i, j := boundary.Features[0], boundary.Features[1]
	if r := verdict.Region; r != nil {
		low, high := inside(xy{r[i].Min, r[j].Min}), inside(xy{r[i].Max, r[j].Max})
		f.mark(stroke(inkOnFill, 1.2), append(rectangle(low[0], low[1], high[0], high[1]), low)...)
		f.explain("within ε", stroke(ink, 1.2))
	}
	if w := verdict.Witness; w != nil && inside(xy{w.Input[i], w.Input[j]}) == (xy{w.Input[i], w.Input[j]}) {
		f.mark(dot(disc, inkOnFill), xy{w.Input[i], w.Input[j]})
		f.explain("counterexample", dot(disc, ink))
	}
}

func (e *explorer) show(card view) {
	gonbui.SendData(&protocol.DisplayData{
		Data:      map[protocol.MIMEType]any{protocol.MIMETextHTML: card.html(), protocol.MIMETextPlain: card.text()},
		DisplayID: e.id + "-card",
	})
}

// slot is the id of the element that holds widget n.
func (e *explorer) slot(n int) string { return fmt.Sprintf("explore-%s-%d", e.id, n) }

func (e *explorer) panel(boundary *uint.BoundaryResult) string {
	page := `<div style="` + bodyStyle + `display:flex;flex-wrap:wrap;align-items:end;gap:8px 24px">`
	for n, name := range []string{"ε", e.model.Features[boundary.Features[0]].Name, e.model.Features[boundary.Features[1]].Name} {
		page += fmt.Sprintf(`<label id="%s" style="display:grid;width:190px">%s</label>`, e.slot(n), escape(clip(name, 40)))
	}
	return page + fmt.Sprintf(`<span id="%s"></span></div>`, e.slot(3))
}

// connect puts the widgets in the panel, and reports whether a browser took them.
func (e *explorer) connect(ctx context.Context, boundary *uint.BoundaryResult, done func()) bool {
	connected := make(chan struct{})
	go func() { // without a browser GoNB's widgets wait for ever
		e.slider(0, uint.Interval{Max: mostEpsilon}, &e.epsilon)
		for axis, i := range boundary.Features {
			e.slider(1+axis, boundary.Window[axis], &e.x[i])
		}
		button := widgets.Button("Done").AppendTo(e.slot(3)).Done()
		comms.Subscribe(button.Address(), func(_ string, presses int) {
			if presses > 0 {
				done()
			}
		})
		close(connected)
	}()
	select {
	case <-connected:
		return true
	case <-ctx.Done():
	case <-time.After(browserPatience):
	}
	return false
}

// slider ties a value to a slider. The value stays exact until the slider moves.
func (e *explorer) slider(n int, span uint.Interval, value *float64) {
	step := (span.Max - span.Min) / sliderSteps
	position := int(math.Round(min(max((*value-span.Min)/step, 0), sliderSteps)))
	slider := widgets.Slider(0, sliderSteps, position).AppendTo(e.slot(n)).Done()
	comms.Subscribe(slider.Address(), func(_ string, to int) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if to != position {
			position, *value = to, span.Min+float64(to)*step
			select {
			case e.moved <- struct{}{}:
			default: // an answer is already due, and will see this move too
			}
		}
	})
}

func (e *explorer) follow(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-e.moved:
			card, _, err := e.answer()
			if err != nil {
				return err
			}
			e.show(card)
		}
	}
}
