package notebook

import (
	"encoding/json"
	"os"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// A Slider is a value that the user can move, in equal steps. It stays exact until then.
type Slider struct {
	Name            string
	Min, Max, Value float64
	Steps           int
}

// A Card is an output, with text for clients that cannot show HTML.
type Card struct{ HTML, Text string }

// A Subject makes the card for any values of its sliders. It is copied to other processes, so it must hold only data.
type Subject interface {
	At(values []float64) (Card, error)
}

// PanelType is the MIME type under which a cell hands a Panel to the kernel, as JSON.
const PanelType = "application/x-uintlab-panel"

// A Panel is sliders with their first card.
type Panel struct {
	Sliders []Slider
	Card    Card
	Dir     string // as Keep returned it
}

// Keep stores a subject for the time after its cell, and returns its folder. It is nil outside UINT Lab's kernel.
var Keep func(Subject) (dir string, err error)

// Follow shows the first card under the sliders, and returns. From then on the kernel replaces the card after each move.
// Where nobody can move them, it shows only the card.
func Follow(subject Subject, sliders []Slider, first Card) error {
	if Keep == nil || !gonbui.IsNotebook || os.Getenv(Unattended) != "" {
		return Send(first.HTML, first.Text)
	}
	dir, err := Keep(subject)
	if err != nil {
		return err
	}
	panel, err := json.Marshal(Panel{sliders, first, dir})
	if err != nil {
		return err
	}
	gonbui.SendData(&protocol.DisplayData{Data: map[protocol.MIMEType]any{PanelType: string(panel)}})
	return gonbui.Error()
}
