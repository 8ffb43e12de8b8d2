package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	exportHint   = "; export the model to ONNX first, as docs/exporting.md shows"
	downloadHint = "; download the raw file instead"
	unpackHint   = "; only gzip is unpacked on the fly"
	npyStart     = "\x93numpy"
)

// foreignFormats are formats that no reader takes, by the ways in which they start, in lower case.
var foreignFormats = []struct {
	is, hint string
	starts   []string
}{
	{"a Git LFS pointer", "; `git lfs pull` fetches the real file", []string{"version https://git-lfs"}},
	{"an HTML page", downloadHint, []string{"<!doctype html", "<html", "<head", "<body", "<!--"}},
	{"an XML page, such as a server's error", downloadHint, []string{"<?xml"}},
	{"a server's error", "; check the address that it came from", []string{"404: not found", "404 not found"}},
	{"a zip archive, such as a PyTorch or Keras checkpoint, an Excel workbook or an .npz file", exportHint, []string{"pk\x03\x04"}},
	{"a Python pickle, such as a PyTorch checkpoint", exportHint, []string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}},
	{"an HDF5 file, such as a Keras checkpoint", exportHint, []string{"\x89hdf"}},
	{"a NumPy array", "", []string{npyStart}},
	{"an xz archive", unpackHint, []string{"\xfd7zxz"}},
	{"a zstd archive", unpackHint, []string{"\x28\xb5\x2f\xfd"}},
	{"a bzip2 archive", unpackHint, []string{"bzh91ay&sy"}},
}

// mismatch says what a file that starts with head is, if it is plainly not a want.
func mismatch(head []byte, want Kind) error {
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	start := lowerASCII(bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n"))
	binary := slices.ContainsFunc(head, func(c byte) bool { return c < '\t' || c == protobufString })
	network := want == Model || want == NNet
	// A GraphDef opens with a line feed and a length, whose bytes can look like the start of another format.
	if binary && head[0] == '\n' && want == Model || want == Table && strings.HasPrefix(start, npyStart) {
		return nil
	}
	for _, s := range foreignFormats {
		if slices.ContainsFunc(s.starts, func(prefix string) bool { return strings.HasPrefix(start, prefix) }) {
			if !network && s.hint == exportHint {
				s.hint = ""
			}
			return fmt.Errorf("this is %s, not a %s%s", s.is, want, s.hint)
		}
	}
	switch {
	case (want == Spec || want == Model) && (strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff")):
		return fmt.Errorf("this is text in UTF-16, not a %s; save it as UTF-8", want)
	case want == Spec && binary:
		return errors.New("this is a binary file, such as a model, not a specification; are the two files swapped?")
	case network && !binary && looksLikeSpec(start):
		return errors.New("this is a specification, not a model; are the two files swapped?")
	case want == Model && !binary:
		line, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
		return fmt.Errorf("this is text that starts with %.40q, not a model: only a file named .nnet is read as text", line)
	}
	return nil
}

// protobufString is the control character that precedes the operator of every node of a GraphDef.
const protobufString = 0x12

func looksLikeSpec(text string) bool {
	marabouBound := regexp.MustCompile(`(?m)^[xy]\d+ +[<>]?= `)
	return strings.HasPrefix(text, ";") || strings.Contains(text, "(declare-") || strings.Contains(text, "(assert") || marabouBound.MatchString(text)
}

// lowerASCII leaves other bytes alone, where bytes.ToLower would read them as UTF-8.
func lowerASCII(text []byte) string {
	lower := slices.Clone(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
