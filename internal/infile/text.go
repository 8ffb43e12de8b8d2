package infile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/uintlab/uintlab/internal/memory"
)

// ReadText returns the content of path as [Text] does. Its errors name the file.
func ReadText(path string, want Kind) (string, error) {
	data, err := Read(path, want)
	if err != nil {
		return "", err
	}
	text, err := Text(data, want)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Text undoes the ways in which editors and spreadsheets save text. The result
// is UTF-8 with no byte-order mark, and its lines end in a line feed.
func Text(data []byte, want Kind) (string, error) {
	if err := mismatch(data[:min(len(data), headSize)], want); err != nil {
		return "", err
	}
	if !memory.Fits(3 * len(data)) { // each step below makes a copy
		return "", memory.ErrExhausted
	}
	var unmarked transform.Transformer = transform.Nop
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252.NewDecoder()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unmarked), data)
	if err != nil || slices.Contains(data, 0) {
		return "", fmt.Errorf("this is a binary file, not a %s", want)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x1a", "").Replace(string(data)), nil
}
