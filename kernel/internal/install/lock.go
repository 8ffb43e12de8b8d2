package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// lockSetup waits until no other set-up is at work in data. Closing the file,
// or dying, lets the next one in.
func lockSetup(ctx context.Context, data string, log io.Writer) (*os.File, error) {
	if err := os.MkdirAll(data, 0o755); err != nil {
		return nil, fmt.Errorf("%w (UINTLAB_HOME chooses another folder)", err)
	}
	for tries := 0; ; tries++ {
		file, err := tryLock(filepath.Join(data, lockName), os.O_CREATE|os.O_RDWR, syscall.LOCK_EX)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return file, err
		}
		if tries == 10 {
			fmt.Fprintln(log, "waiting for another set-up to finish ...")
		}
		select {
		case <-ctx.Done():
			return nil, errors.New("interrupted while waiting for another set-up")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func tryLock(path string, mode, how int) (*os.File, error) {
	file, err := os.OpenFile(path, mode, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return file, nil
}

// Hold keeps a later set-up from deleting the part in dir until the file is
// closed: an upgrade must not pull the library from under a running kernel.
func Hold(dir string) (*os.File, error) {
	file, err := tryLock(filepath.Join(dir, marker), os.O_RDONLY, syscall.LOCK_SH)
	if err != nil {
		return nil, fmt.Errorf("the kernel's files are incomplete (%w): run `uintlab install`", err)
	}
	return file, nil
}

func isHeld(dir string) bool {
	file, err := tryLock(filepath.Join(dir, marker), os.O_RDONLY, syscall.LOCK_EX)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// versions lists every folder of tools and every release in data.
func versions(data string) []string {
	var dirs []string
	for _, kind := range []string{"tools", "releases"} {
		entries, _ := os.ReadDir(filepath.Join(data, kind)) // a missing folder has none
		for _, entry := range entries {
			if isHash.MatchString(entry.Name()) {
				dirs = append(dirs, filepath.Join(data, kind, entry.Name()))
			}
		}
	}
	return dirs
}

// prune deletes the versions that are neither current nor in use.
func (inst *Installation) prune() {
	for _, dir := range versions(inst.data) {
		if dir != inst.Tools && dir != inst.Release && !isHeld(dir) {
			_ = remove(dir) // what stays costs only space, and is tried again next time
		}
	}
}
