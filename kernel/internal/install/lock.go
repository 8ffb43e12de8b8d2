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

	"github.com/gofrs/flock"
)

// lockSetup waits until no other set-up is at work in data. Closing the file, or dying, lets the
// next one in. The steps of a set-up inherit the file, which package flock would not hand out.
func lockSetup(ctx context.Context, data string, log io.Writer) (*os.File, error) {
	if err := os.MkdirAll(data, 0o755); err != nil {
		return nil, fmt.Errorf("%w (UINTLAB_HOME chooses another folder)", err)
	}
	for tries := 0; ctx.Err() == nil; tries++ {
		file, err := os.OpenFile(filepath.Join(data, lockName), os.O_CREATE|os.O_RDWR, 0o644)
		if err != nil {
			return nil, err
		}
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		_ = file.Close()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("lock %s: %w", file.Name(), err)
		}
		if tries == 10 {
			fmt.Fprintln(log, "waiting for another set-up to finish ...")
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil, errors.New("interrupted while waiting for another set-up")
}

// partLock never creates the part's marker, which would make a half-made part look whole.
func partLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, marker), flock.SetFlag(os.O_RDONLY))
}

// Hold keeps a later set-up from deleting the part in dir until the result is
// closed: an upgrade must not pull the library from under a running kernel.
func Hold(dir string) (io.Closer, error) {
	lock := partLock(dir)
	if err := lock.RLock(); err != nil {
		return nil, fmt.Errorf("the kernel's files are incomplete (%w): run `uintlab install`", err)
	}
	return lock, nil
}

func isHeld(dir string) bool {
	lock := partLock(dir)
	defer func() { _ = lock.Close() }()
	free, err := lock.TryLock()
	return err == nil && !free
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
