package infile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func stored(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func packed(t *testing.T, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, content)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var longSpec = strings.Repeat("(assert (<= X_0 1))\n", 5000)

func TestContentIsUnpacked(t *testing.T) {
	for want, kind := range map[string]Kind{longSpec: Spec, ";": Spec, "\x08\x07\x00": Model, "// a .nnet file\n": Model, "\n\x80\x02\x00": Model} {
		for _, content := range []string{want, packed(t, want)} {
			if got, err := Read(stored(t, content), kind); err != nil || string(got) != want {
				t.Errorf("%.20q: got %.20q, %v", want, got, err)
			}
		}
	}
}

func TestWrongFilesAreNamed(t *testing.T) {
	whole := packed(t, longSpec)
	for _, c := range []struct {
		content string
		kind    Kind
		want    string
	}{
		{"", Model, "the file is empty"},
		{packed(t, ""), Spec, "the file is empty"},
		{"version https://git-lfs.github.com/spec/v1\noid sha256:00", Model, "a Git LFS pointer, not a model"},
		{"\n\n<!DOCTYPE html><html>", Spec, "an HTML page, not a specification"},
		{"PK\x03\x04\x00", Model, "PyTorch"},
		{"\x80\x02\x8a\x0a", Model, "pickle"},
		{"\x89HDF\r\n", Model, "Keras"},
		{whole, Model, "a VNN-LIB specification, not a model"},
		{"\x08\x07\x12\x07pytorch", Spec, "such as a model, not a specification"},
		{whole[:5], Spec, "gzip data is damaged or cut short"},
		{whole[:len(whole)-9], Spec, "gzip data is damaged or cut short"},
		{whole[:len(whole)-8] + "\x00\x00\x00\x00\xff\xff\xff\xff", Spec, "gzip data is damaged or cut short"},
	} {
		path := stored(t, c.content)
		if _, err := Read(path, c.kind); err == nil || !strings.Contains(err.Error(), c.want) || strings.Count(err.Error(), path) != 1 {
			t.Errorf("%.20q: want %q, got %v", c.content, c.want, err)
		}
	}
}

func TestMissingFileAndFolder(t *testing.T) {
	folder := t.TempDir()
	if _, err := Read(filepath.Join(folder, "none"), Model); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	if _, err := Read(folder, Model); err == nil || strings.Count(err.Error(), folder) != 1 {
		t.Errorf("a folder: got %v", err)
	}
}

func TestTheLimitHoldsForTheUnpackedSize(t *testing.T) {
	f, err := Open(stored(t, packed(t, longSpec)), Spec)
	if err != nil {
		t.Fatal(err)
	}
	f.left = int64(len(longSpec)) - 1
	if _, err := io.Copy(io.Discard, f); err == nil || !strings.Contains(err.Error(), "exceeds the limit") {
		t.Errorf("got %v", err)
	}
	if err := f.Close(); err != nil {
		t.Error(err)
	}
}
