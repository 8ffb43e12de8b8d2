package files

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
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
	for want, kind := range map[string]Kind{longSpec: Spec, ";": Spec, "\x08\x07\x00": Model, "// a .nnet file\n": NNet, "\n\x80\x02\x00": Model} {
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
		{whole, Model, "a specification, not a model"},
		{"// a property\nx0 >= 1\n", NNet, "a specification, not a model"},
		{"404: Not Found", Spec, "a server's error"},
		{"<?xml version", Model, "an XML page"},
		{"{\"layers\": []}\n", Model, `text that starts with "{\"layers\": []}"`},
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

// withTrailer returns gzip data that claims the given unpacked length.
func withTrailer(data string, length uint32) string {
	return string(binary.LittleEndian.AppendUint32([]byte(data[:len(data)-4]), length))
}

func sparse(t *testing.T, start string, size int64) string {
	path := stored(t, start)
	if err := os.Truncate(path, size); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLongFilesAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	blanks := packed(t, strings.Repeat(" ", 1<<20))
	bomb, large := packed(t, "\x08"+longSpec)+strings.Repeat(blanks, 3000), packed(t, "\x08"+longSpec)+strings.Repeat(" ", 65<<20)
	for _, c := range []struct {
		path string
		kind Kind
		want string
		most int // MiB allocated
	}{
		{sparse(t, "\x08", Limit+1), Model, "the limit of 2 GiB", 1},
		{sparse(t, longSpec, Limit+1), Spec, "the limit of 2 GiB", 1},
		{sparse(t, longSpec, smallLimit+1), "list", "the limit of 256 MiB", 1},
		{stored(t, withTrailer(bomb, 3000<<20)), Model, "unpack it first", 4},
		{stored(t, bomb), Model, "unpack it first", 400},
		{stored(t, withTrailer(large, 3000<<20)), Model, "cut short, or else it unpacks to over", 1},
		{"/dev/zero", Model, "256 MiB for a pipe", 400},
	} {
		var err error
		if used := testenv.Allocated(func() { _, err = Read(c.path, c.kind) }); err == nil || !strings.Contains(err.Error(), c.want) || used > c.most<<20 {
			t.Errorf("want %q, got %v after allocating %d MiB", c.want, err, used>>20)
		}
	}
}

func TestAFileThatDoesNotFitIsOutOfMemory(t *testing.T) {
	testenv.LimitMemory(t, 64<<20)
	if _, err := Read(sparse(t, "\x08", 100<<20), Model); !errors.Is(err, resource.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}

func TestAwaitHandsOnAPanic(t *testing.T) {
	defer func() {
		if fault := recover(); fault != "fault" {
			t.Errorf("got %v", fault)
		}
	}()
	_, _ = Await(t.Context(), func() (int, error) { panic("fault") })
}

func TestAModelOfMostlyZerosMayUnpackFarPastItsSize(t *testing.T) {
	const length = smallLimit + 1<<20
	got, err := Read(stored(t, packed(t, "\x08"+strings.Repeat("\x00", length))), Model)
	if err != nil || len(got) != length+1 {
		t.Errorf("got %d bytes, and %v", len(got), err)
	}
}
