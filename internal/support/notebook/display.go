// Package notebook shows HTML and widgets in a notebook. It links GoNB's client, so package uint must not import it.
package notebook

import (
	"fmt"
	"html"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Unattended is an environment variable that is set where nobody can work a widget.
const Unattended = "UINTLAB_UNATTENDED"

// BodyStyle is the CSS of text in an output.
const BodyStyle = "font-family:system-ui,sans-serif;font-size:13px;line-height:1.45;text-align:left;"

// Escape returns text as HTML that a notebook shows as it is.
func Escape(text string) string {
	// Jupyter typesets whatever lies between two dollar signs, or after \( , within one element.
	return strings.NewReplacer("$", "<span>$</span>", `\`, `<span>\</span>`).Replace(html.EscapeString(text))
}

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
