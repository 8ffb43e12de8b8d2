package infile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const exportHint = "; export the network to ONNX first"

// strangers are formats that no reader takes, by their first bytes in lower case.
var strangers = []struct{ prefix, is, hint string }{
	{"version https://git-lfs", "a Git LFS pointer", "; `git lfs pull` fetches the real file"},
	{"<!doctype html", "an HTML page", "; download the raw file instead"},
	{"<html", "an HTML page", "; download the raw file instead"},
	{"pk\x03\x04", "a zip archive, such as a PyTorch or Keras checkpoint or a workbook", "; unpack it, or export the network to ONNX"},
	{"\x80\x02", "a Python pickle, such as a PyTorch checkpoint", exportHint},
	{"\x80\x03", "a Python pickle, such as a PyTorch checkpoint", exportHint},
	{"\x80\x04", "a Python pickle, such as a PyTorch checkpoint", exportHint},
	{"\x80\x05", "a Python pickle, such as a PyTorch checkpoint", exportHint},
	{"\x89hdf", "an HDF5 file, such as a Keras checkpoint", exportHint},
	{"\x93numpy", "a NumPy array", ""},
	{"\xfd7zxz", "an xz archive", "; only gzip is unpacked on the fly"},
	{"\x28\xb5\x2f\xfd", "a zstd archive", "; only gzip is unpacked on the fly"},
}

// mismatch says what a file that starts with head is, if it is plainly not a want.
func mismatch(head []byte, want Kind) error {
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	start := lowerASCII(bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n"))
	binary := slices.ContainsFunc(head, func(c byte) bool { return c < '\t' })
	for _, s := range strangers {
		// A GraphDef opens with a line feed and a length, which can spell a short prefix.
		if strings.HasPrefix(start, s.prefix) && (!binary || head[0] != '\n') {
			if want != Model && strings.Contains(s.hint, "ONNX") {
				s.hint = ""
			}
			return fmt.Errorf("this is %s, not a %s%s", s.is, want, s.hint)
		}
	}
	switch {
	case (want == Spec || want == Model) && bytes.HasPrefix(head, []byte{0xff, 0xfe}):
		return fmt.Errorf("this is text in UTF-16, not a %s; save it as UTF-8", want)
	case want == Spec && binary:
		return errors.New("this is a binary file, such as a model, not a specification; are the two files swapped?")
	case want == Model && !binary && looksLikeSpec(start):
		return errors.New("this is a VNN-LIB specification, not a model; are the two files swapped?")
	}
	return nil
}

func looksLikeSpec(text string) bool {
	return strings.HasPrefix(text, ";") || strings.Contains(text, "(declare-") || strings.Contains(text, "(assert")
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
