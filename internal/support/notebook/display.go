// Package notebook joins package viz, which knows how values look, to the
// notebook that shows them.
package notebook

import (
	"fmt"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Unattended is an environment variable that is set where nobody can work a widget.
const Unattended = "UINTLAB_UNATTENDED"

// Render gives v as HTML and as text, if it is a value that package viz knows.
// Importing viz sets it.
var Render = func(any) (html, text string, ok bool) { return "", "", false }

// Send shows html in the notebook, with text for clients that cannot. Outside a
// notebook, or without html, it prints the text.
func Send(html, text string) error {
	if !gonbui.IsNotebook || html == "" {
		_, err := fmt.Println(strings.TrimSuffix(text, "\n"))
		return err
	}
	gonbui.SendData(&protocol.DisplayData{Data: map[protocol.MIMEType]any{protocol.MIMETextHTML: html, protocol.MIMETextPlain: text}})
	return gonbui.Error()
}
