package files

import (
	"strings"
	"testing"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, content := range []string{
		"é\nb\n", "\ufeffé\r\nb\r\n", "é\rb\r", "é\r\nb\r\n\x1a", "\xff\xfe\xe9\x00\n\x00b\x00\n\x00", packed(t, "é\nb\n"),
	} {
		if got, err := ReadText(stored(t, content), "list"); err != nil || got != "é\nb\n" {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestWhatIsNoTextIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"version https://git-lfs.github.com/spec/v1": "a Git LFS pointer, not a list",
		"<!DOCTYPE html>": "an HTML page, not a list",
		"a\n\xe9\n":       "line 2 is not UTF-8",
		"PK\x03\x04":      "a zip archive",
		"\x08\x07\x00":    "a binary file, not a list",
	} {
		if _, err := ReadText(stored(t, content), "list"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
