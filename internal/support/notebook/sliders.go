package notebook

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
	"github.com/janpfeifer/gonb/gonbui/widgets"

	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/words"
)

const (
	sliderSteps = 200
	browserWait = 15 * time.Second // for the sliders to report back
)

// A Slider is a value that the user can move. It stays exact until then.
type Slider struct {
	Name            string
	Min, Max, Value float64
}

// Follow shows html and text under the sliders, and replaces them with a new answer after each move.
// It returns when the user presses Done, or once they are shown if there is no browser.
func Follow(sliders []Slider, html, text string, answer func([]Slider) (html, text string, err error)) error {
	if !gonbui.IsNotebook || os.Getenv(Unattended) != "" {
		return Send(html, text)
	}
	ctx, done := context.WithCancel(progress.Context())
	defer done()
	p := &panel{id: gonbui.UniqueId(), moved: make(chan struct{}, 1), sliders: slices.Clone(sliders)}
	gonbui.UpdateHTML(p.id, p.html())
	defer gonbui.UpdateHTML(p.id, "")
	display(p.id+"-card", html, text)
	if !p.connect(ctx, done) {
		return gonbui.Error()
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-p.moved:
			p.mu.Lock()
			now := slices.Clone(p.sliders)
			p.mu.Unlock()
			html, text, err := answer(now)
			if err != nil {
				return err
			}
			display(p.id+"-card", html, text)
		}
	}
}

// A panel is the sliders and the button Done.
type panel struct {
	id    string
	moved chan struct{}

	mu      sync.Mutex
	sliders []Slider
}

// slot is the id of the element that holds widget n.
func (p *panel) slot(n int) string { return fmt.Sprintf("explore-%s-%d", p.id, n) }

func (p *panel) html() string {
	page := `<div style="` + BodyStyle + `display:flex;flex-wrap:wrap;align-items:end;gap:8px 24px">`
	for n, s := range p.sliders {
		page += fmt.Sprintf(`<label id="%s" style="display:grid;width:190px">%s</label>`, p.slot(n), Escape(words.Clip(s.Name, 40)))
	}
	return page + fmt.Sprintf(`<span id="%s"></span></div>`, p.slot(len(p.sliders)))
}

// connect puts the widgets in the panel, and reports whether a browser took them.
func (p *panel) connect(ctx context.Context, done func()) bool {
	connected := make(chan struct{})
	go func() { // without a browser GoNB's widgets wait for ever
		for n := range p.sliders {
			p.addSlider(n)
		}
		button := widgets.Button("Done").AppendTo(p.slot(len(p.sliders))).Done()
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
	case <-time.After(browserWait):
	}
	return false
}

func (p *panel) addSlider(n int) {
	s := &p.sliders[n]
	step := (s.Max - s.Min) / sliderSteps
	position := int(math.Round(min(max((s.Value-s.Min)/step, 0), sliderSteps)))
	slider := widgets.Slider(0, sliderSteps, position).AppendTo(p.slot(n)).Done()
	comms.Subscribe(slider.Address(), func(_ string, to int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if to != position {
			position, s.Value = to, s.Min+float64(to)*step
			select {
			case p.moved <- struct{}{}:
			default: // an answer is already due, and will see this move too
			}
		}
	})
}
