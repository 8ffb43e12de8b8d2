package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/kernel/internal/cellrun"
	"github.com/uintlab/uintlab/kernel/internal/protocol"
)

// A panel is sliders and the card that follows them. The card is shown twice. A widget survives a reload of the
// page, but is not part of a saved notebook. A plain output is, and the widget hides it wherever widgets work.
type panel struct {
	*kernel
	notebook.Panel
	cell    string            // the front end's name for its cell, if it gives one
	request *protocol.Message // that executed the cell
	parts   []*widget
	card    *widget
	stop    context.CancelFunc
	due     chan struct{} // a slider has moved since the last card was begun

	mu     sync.Mutex
	values []float64
}

const withoutWidgets = "The sliders show in a running notebook, with the Python package jupyterlab_widgets."

// cellIDs is what JupyterLab says about the cells of a request.
type cellIDs struct {
	Cell    string   `json:"cellId"`
	Deleted []string `json:"deletedCells"`
}

func readCellIDs(request *protocol.Message) (ids cellIDs) {
	_ = json.Unmarshal(request.Metadata, &ids) // other clients name no cells
	return ids
}

// openPanel reports whether an output of the cell is a panel, and shows it if so.
func (e *execution) openPanel(output *protocol.Message) bool {
	var display struct{ Data map[string]string }
	output.Decode(&display)
	p := &panel{kernel: e.kernel, cell: readCellIDs(e.request).Cell, request: e.request, due: make(chan struct{}, 1)}
	if json.Unmarshal([]byte(display.Data[notebook.PanelType]), &p.Panel) != nil || filepath.Dir(p.Dir) != e.folder.path {
		return false
	}
	p.values = slice.Map(p.Sliders, func(s notebook.Slider) float64 { return s.Value })
	sliders := p.addSliders()
	p.card = p.add("HTML", content{"value": p.live(p.Card)}, nil)
	box := p.add("VBox", content{"children": append(sliders, p.card.reference())}, nil)
	view := content{widgetView: content{"model_id": box.id, "version_major": 2, "version_minor": 0}, "text/plain": withoutWidgets}
	p.publish("display_data", content{"data": view, "metadata": content{}}, p.request)
	p.publish("display_data", p.plain(p.Card), p.request)

	var ctx context.Context
	ctx, p.stop = context.WithCancel(e.alive)
	go p.follow(ctx)
	e.panels = append(e.panels, p)
	return true
}

func (p *panel) add(kind string, state content, moved func(float64)) *widget {
	w := p.openWidget(kind, state, moved, p.request)
	p.parts = append(p.parts, w)
	return w
}

// addSliders returns their references. They count steps, as Jupyter's sliders round their values. The card shows the values.
func (p *panel) addSliders() (references []string) {
	label := 1 + slices.Max(slice.Map(p.Sliders, func(s notebook.Slider) int { return utf8.RuneCountInString(s.Name) }))
	style := p.add("SliderStyle", content{"description_width": fmt.Sprint(label, "ch")}, nil)
	layout := p.add("Layout", content{"_model_module": "@jupyter-widgets/base", "width": fmt.Sprint(label+50, "ch"), "max_width": "95%"}, nil)
	for i, s := range p.Sliders {
		steps := float64(s.Steps)
		first := math.Round(min(max((s.Value-s.Min)/(s.Max-s.Min), 0), 1) * steps)
		state := content{"description": s.Name, "max": steps, "value": first, "readout": false, "style": style.reference(), "layout": layout.reference()}
		references = append(references, p.add("IntSlider", state, func(position float64) {
			if position == first {
				p.set(i, s.Value)
			} else {
				p.set(i, min(s.Min+(s.Max-s.Min)*max(position, 0)/steps, s.Max))
			}
		}).reference())
	}
	return references
}

func (p *panel) set(slider int, value float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.values[slider] = value
	select {
	case p.due <- struct{}{}:
	default: // the card that is due will see this move too
	}
}

func (p *panel) name() string {
	return "uintlab-" + filepath.Base(p.folder.path) + filepath.Base(p.Dir)
}

func (p *panel) live(card notebook.Card) string {
	return fmt.Sprintf("<style>.%s{display:none}</style>%s", p.name(), card.HTML)
}

func (p *panel) plain(card notebook.Card) content {
	data := content{"text/html": fmt.Sprintf(`<div class="%s">%s</div>`, p.name(), card.HTML), "text/plain": card.Text}
	return content{"data": data, "metadata": content{}, "transient": content{"display_id": p.name()}}
}

func (p *panel) follow(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.due:
			if card := p.answer(ctx); ctx.Err() == nil {
				p.setWidget(p.card, content{"value": p.live(card)}, p.request)
				p.publish("update_display_data", p.plain(card), p.request)
			}
		}
	}
}

// answer runs the cell's program for the sliders' values. If that fails, the card says why.
func (p *panel) answer(ctx context.Context) (card notebook.Card) {
	p.mu.Lock()
	values, _ := json.Marshal(p.values) // they are finite
	p.mu.Unlock()
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(p.Dir, cellrun.PanelProgram))
	cmd.Env, cmd.Stdin, cmd.Stderr = append(cmd.Environ(), cellrun.PanelVariable+"="+p.Dir), bytes.NewReader(values), &complaint
	output, err := cmd.Output()
	if err = cmp.Or(err, json.Unmarshal(output, &card)); err != nil {
		card.Text, _, _ = strings.Cut(cmp.Or(complaint.String(), err.Error()), "\n")
		card.HTML = notebook.Escape(card.Text)
	}
	return card
}

// closePanels frees those whose cells are run again, or have been deleted.
func (k *kernel) closePanels(request *protocol.Message) {
	ids := readCellIDs(request)
	k.panels = slices.DeleteFunc(k.panels, func(p *panel) bool {
		if p.cell == "" || p.cell != ids.Cell && !slices.Contains(ids.Deleted, p.cell) {
			return false
		}
		p.stop()
		for _, w := range slices.Backward(p.parts) {
			k.closeComm(w.id, request)
		}
		_ = os.RemoveAll(p.Dir) // what is missed goes with the kernel
		return true
	})
}
