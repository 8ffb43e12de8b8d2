package testenv

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// LimitMemory sets GOMEMLIMIT until t ends. It holds for the whole process, so t must not be parallel.
func LimitMemory(t testing.TB, bytes int64) {
	usual := debug.SetMemoryLimit(bytes)
	t.Cleanup(func() { debug.SetMemoryLimit(usual) })
}

// Allocated returns the bytes that the process allocates while work runs, garbage included.
func Allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}
