package testenv

import (
	"syscall"
	"testing"
)

// OnAFullDisk runs work while no file of this process can grow past the given size.
func OnAFullDisk(t testing.TB, size uint64, work func()) {
	t.Helper()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	limit := func(l syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &l); err != nil {
			t.Fatal(err)
		}
	}
	limit(syscall.Rlimit{Cur: size, Max: usual.Max})
	defer limit(usual)
	work()
}
