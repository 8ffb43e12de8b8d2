package resource

import (
	"context"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// This file keeps work within what the process may use. Go cannot recover
// from a failed allocation, so large ones ask first, and a watcher ends work
// that grows by small ones.

// ErrExhausted says that the work does not fit in the memory that is left.
var ErrOutOfMemory = errors.New("out of memory")

const (
	// small allocations are left to the watcher.
	small = 1 << 20
	// interval is short enough that little can be allocated between two looks.
	interval = 4 * time.Millisecond
)

// caps are the system's limits in bytes: on the memory that is touched, and on
// the addresses that Go's runtime may map, which it never gives back.
type caps struct{ resident, mapped int64 }

// MallocArenas names the variable that must be 1 when a Go program starts under `ulimit -v`, unless
// it was built with CGO_ENABLED=0. Otherwise package net links the C library, which maps an unused
// heap of 64 MB for each thread and so leaves Go too few addresses.
const MallocArenas = "MALLOC_ARENA_MAX"

var system = sync.OnceValue(readCaps)

// MemoryLimit returns the bytes that the process may hold: the least of GOMEMLIMIT,
// its control group's limit, its resource limits and the machine's memory.
func MemoryLimit() int64 {
	return min(debug.SetMemoryLimit(-1), system().resident, system().mapped)
}

// CollectInTime has Go collect garbage before the limit is reached, also in work that is not watched.
// It changes the whole process, so only a main package calls it.
func CollectInTime() { debug.SetMemoryLimit(MemoryLimit()) }

// MemoryFits reports whether that many more bytes can be allocated. It may collect garbage to make room.
func MemoryFits(bytes int) bool { return bytes < small || fits(int64(bytes)) }

func fits(bytes int64) bool {
	// The rest is for the program itself, and for the time that stopping takes.
	ceiling := MemoryLimit() / 4 * 3
	if bytes > ceiling {
		return false
	}
	for collections := 0; ; collections++ {
		mapped, idle := usage()
		// Idle memory lies in pieces, so a large block may need new addresses.
		if mapped-idle+bytes <= ceiling && (bytes <= idle/8 || bytes <= system().mapped-mapped) {
			return true
		}
		if collections == 2 { // a sync.Pool lets go at the second
			return false
		}
		runtime.GC()
		ceiling -= ceiling / 16 // or work at the brink would do little but collect
	}
}

func usage() (mapped, idle int64) {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples[:])
	read := func(i int) int64 { return int64(min(samples[i].Value.Uint64(), math.MaxInt64)) }
	return read(0), read(1) + read(2)
}

// NeedMemory panics with ErrExhausted unless the bytes fit. It is for inner loops that
// cannot return an error, under a function that defers Catch.
func NeedMemory(bytes int) {
	if !MemoryFits(bytes) {
		panic(ErrOutOfMemory)
	}
}

// CatchOutOfMemory turns the panic of Need into the error that err points to. It must be deferred.
func CatchOutOfMemory(err *error) {
	if fault := recover(); fault == ErrOutOfMemory { //nolint:errorlint // Need panics with just this value
		*err = ErrOutOfMemory
	} else if fault != nil {
		panic(fault)
	}
}

// WatchMemory returns a context that ends, with the cause ErrExhausted, when memory runs out.
// The caller must call stop.
func WatchMemory(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	// Quick work ends before it costs a goroutine.
	watcher := time.AfterFunc(interval, func() {
		for ; ctx.Err() == nil; time.Sleep(interval) {
			if !fits(0) {
				cancel(ErrOutOfMemory)
			}
		}
	})
	return ctx, func() {
		watcher.Stop()
		cancel(nil)
	}
}
