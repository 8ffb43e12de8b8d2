package files

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/uintlab/uintlab/internal/support/resource"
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

// Text reads UTF-8, or UTF-16 with its byte-order mark. The result
// is UTF-8 with no byte-order mark, and its lines end in a line feed.
func Text(data []byte, want Kind) (string, error) {
	if err := mismatch(data[:min(len(data), headSize)], want); err != nil {
		return "", err
	}
	if !resource.MemoryFits(3 * len(data)) { // each step below makes a copy
		return "", resource.ErrOutOfMemory
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if slices.Contains(text, 0) {
		return "", binaryFile(want)
	} else if err != nil {
		return "", notUTF8(1 + bytes.Count(text, []byte("\n")))
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x1a", "").Replace(string(text)), nil
}

func binaryFile(want Kind) error {
	return fmt.Errorf("this is a binary file, not a %s; if it is text, save it as UTF-8", want)
}

func notUTF8(line int) error { return fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", line) }
