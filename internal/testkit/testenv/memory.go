package testenv

import (
	"runtime/debug"
	"testing"
)

// LimitMemory sets GOMEMLIMIT until t ends. It holds for the whole process, so t must not be parallel.
func LimitMemory(t testing.TB, bytes int64) {
	usual := debug.SetMemoryLimit(bytes)
	t.Cleanup(func() { debug.SetMemoryLimit(usual) })
}
