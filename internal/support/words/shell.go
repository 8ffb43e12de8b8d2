package words

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shell spells text as one argument of a command, which a POSIX shell passes on unchanged.
func Shell(text string) string {
	special := func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:,+@", r)
	}
	switch {
	case text != "" && !strings.ContainsFunc(text, special):
		return text
	case utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	// Printed as they are, these bytes could steer a terminal.
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if special(rune(b)) {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return "$'" + escaped.String() + "'"
}

// ShellPath is Shell for a path, which no command then takes for a flag.
func ShellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return Shell(path)
}
