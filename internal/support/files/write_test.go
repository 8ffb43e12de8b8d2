package files

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantFolder(t *testing.T, want string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	var got []string
	for _, entry := range entries {
		text, _ := os.ReadFile(entry.Name())
		got = append(got, entry.Name()+"="+string(text))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the folder has %q, want %s", got, want)
	}
}

func TestAFullDiskLeavesTheOldFileAndNamesIt(t *testing.T) {
	if !testenv.Apart(t) {
		return
	}
	t.Chdir(t.TempDir())
	must(t, WriteBytes("f", []byte("old")))
	for _, size := range []int{2000, 200_000} { // within the buffer, and past it
		var err error
		testenv.OnAFullDisk(t, 1000, func() { err = WriteBytes("f", make([]byte, size)) })
		if !errors.Is(err, syscall.EFBIG) || err.Error() != "f cannot be written: file too large" {
			t.Errorf("%d bytes: %v", size, err)
		}
		wantFolder(t, "f=old")
	}
}

func TestAFailedSourceIsNotAWriteError(t *testing.T) {
	t.Chdir(t.TempDir())
	err := Write("f", func(io.Writer) error { return io.ErrUnexpectedEOF })
	if !errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*WriteError)) {
		t.Errorf("got %v", err)
	}
	wantFolder(t, "")
}

func TestALinkAndAPrivateFileStayWhatTheyAre(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("f", nil, 0o600), os.Symlink("f", "link"), WriteBytes("link", []byte("new")))
	wantFolder(t, "f=new link=new")
	if info, err := os.Stat("f"); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestOnlyAPlainFileIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	if err := WriteBytes("pipe", nil); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("got %v", err)
	}
	must(t, WriteBytes(strings.Repeat("n", 255), nil))
}

func TestSweepTakesOnlyAbandonedDrafts(t *testing.T) {
	t.Chdir(t.TempDir())
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, name := range []string{draftPrefix + "old", "f"} {
		must(t, os.WriteFile(name, nil, 0o600), os.Chtimes(name, yesterday, yesterday))
	}
	must(t, Write("g", func(io.Writer) error {
		SweepDrafts(".")
		return nil
	}))
	wantFolder(t, "f= g=")
}
