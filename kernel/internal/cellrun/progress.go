package cellrun

import (
	"context"
	"fmt"
	"html"
	"slices"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/uintlab/uintlab/internal/support/progress"
)

const (
	quietTime  = 400 * time.Millisecond // quicker work gets no bar
	redrawTime = 150 * time.Millisecond
)

// bars is the cell's one output for the tasks that are under way.
type bars struct {
	ctx context.Context
	id  string

	mu       sync.Mutex
	tasks    []task // outermost first
	drawn    string // the text that is on the screen
	finished bool
}

type task struct {
	progress.Update
	start time.Time
}

func newProgress(ctx context.Context) *bars {
	p := &bars{ctx: ctx, id: gonbui.UniqueId()}
	go func() {
		for range time.Tick(redrawTime) {
			p.mu.Lock()
			if !p.finished {
				p.draw()
			}
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *bars) report(update progress.Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.tasks, func(t task) bool { return t.Task == update.Task })
	switch {
	case i < 0 && !update.Done:
		p.tasks = append(p.tasks, task{update, time.Now()})
	case i >= 0 && !update.Done:
		p.tasks[i].Update = update
	case i >= 0 && p.ctx.Err() == nil: // the bar of an interrupted task says what is known
		p.tasks = slices.Delete(p.tasks, i, i+1)
	}
}

// finish takes the bars away, unless they are all that an interrupted cell has to show.
func (p *bars) finish(hasResult bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if hasResult || p.ctx.Err() == nil {
		p.tasks = nil
	}
	p.finished = true
	p.draw()
}

func (p *bars) draw() {
	var page, text string
	for _, t := range p.tasks {
		elapsed := time.Since(t.start)
		if elapsed < quietTime && !p.finished {
			continue
		}
		line, value := fmt.Sprintf("%s, %.0f s", t.Task, elapsed.Seconds()), ""
		if t.Fraction >= 0 {
			line, value = fmt.Sprintf("%s, %.0f%%", line, 100*t.Fraction), fmt.Sprintf(` value="%.3f"`, t.Fraction)
		}
		if t.Detail != "" {
			line += ": " + t.Detail
		}
		page += fmt.Sprintf(`<div><progress%s style="margin-right:.8em"></progress>%s</div>`, value, html.EscapeString(line))
		text += line + "\n"
	}
	if text != p.drawn {
		p.drawn = text
		gonbui.SendData(&protocol.DisplayData{
			Data:      map[protocol.MIMEType]any{protocol.MIMETextHTML: page, protocol.MIMETextPlain: text},
			DisplayID: p.id,
		})
	}
}
