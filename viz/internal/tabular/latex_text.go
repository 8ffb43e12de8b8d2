package tabular

import (
	"strings"
	"unicode"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// spelling returns how LaTeX is told a character that it would misread, or that pdflatex knows only in mathematics.
// Brackets and stars go in braces, since \\ would take them for its own arguments.
func spelling(r rune) string {
	const (
		special  = `\~^<>|"–…`
		commands = `\textbackslash{} \textasciitilde{} \textasciicircum{} \textless{} \textgreater{} \textbar{} \texttt{"} -- \ldots{}`
		symbols  = "−·∞≤≥≠±≈×∈→←⇒ΓΔΘΛΞΠΣΦΨΩαβγδεζηθικλμνξπρστυφχψω"
		names    = `- \cdot \infty \le \ge \ne \pm \approx \times \in \to \gets \Rightarrow \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega ` +
			`\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi \pi \rho \sigma \tau \upsilon \varphi \chi \psi \omega`
	)
	nth := func(characters, list string) string {
		return strings.Fields(list)[len([]rune(characters[:strings.IndexRune(characters, r)]))]
	}
	switch {
	case strings.ContainsRune("{}$&#%_", r):
		return `\` + string(r)
	case strings.ContainsRune("[]*`", r):
		return "{" + string(r) + "}"
	case strings.ContainsRune(special, r):
		return nth(special, commands)
	case strings.ContainsRune(symbols, r):
		return "$" + nth(symbols, names) + "$"
	}
	return string(r)
}

func escaped(text string) string {
	return strings.Join(slice.Map([]rune(text), spelling), "")
}

// needsFont says whether a character is past the Latin letters and the punctuation that pdflatex has.
func needsFont(r rune) bool { return r > 0x17f && !unicode.Is(unicode.Quotation_Mark, r) && r != '—' }

// ems bounds the width of text in Computer Modern, which is as wide as any usual font of a paper.
func ems(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune("il.,:;'!`|[]", r):
			width += 0.28
		case strings.ContainsRune("fjrstI()- ", r):
			width += 0.4
		case strings.ContainsRune("0123456789acegoz/*", r):
			width += 0.5
		case strings.ContainsRune(`bdhknpquvxy"$?{}\~^–ε`, r):
			width += 0.56
		case r < unicode.MaxASCII && r != 'M' && r != 'W' || strings.ContainsRune("−≈≤≥±×", r):
			width += 0.84
		default:
			width += 1.18
		}
	}
	return width
}

// cut returns text in pieces of at most a width, each ending after one of the breaks if it can.
func cut(text, breaks string, width float64) (pieces []string) {
	for text != "" {
		piece := words.Fitting(text, breaks, func(start string) bool { return ems(strings.TrimSpace(start)) <= width })
		pieces, text = append(pieces, piece), text[len(piece):]
	}
	return pieces
}

func piecesOf(word string, width float64) []string { return cut(word, "_/+-,", width) }

// breakable escapes text, and lets LaTeX break any word that is over a width.
func breakable(text string, width float64) string {
	return strings.Join(slice.Map(strings.Fields(text), func(word string) string {
		return strings.Join(slice.Map(piecesOf(word, width), escaped), `\hspace{0pt}`)
	}), " ")
}

// wrapped returns the lines that [breakable] text takes at most.
func wrapped(text string, width float64) []string {
	pieces := slice.Map(strings.Fields(text), func(word string) string { return strings.Join(piecesOf(word, width), " ") })
	return cut(strings.Join(pieces, " "), " ", width)
}
