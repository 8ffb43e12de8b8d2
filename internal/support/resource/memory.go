package resource

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// ErrOutOfMemory says that the work does not fit in the memory that is left.
var ErrOutOfMemory = errors.New("out of memory")

const (
	// Allocations under smallAllocation are left to WatchMemory.
	smallAllocation = 1 << 20
	// watchInterval is short enough that little can be allocated between two checks.
	watchInterval = 4 * time.Millisecond
)

// caps are the system's limits in bytes: on the memory that is touched, and on
// the addresses that Go's runtime may map, which it never gives back.
type caps struct{ resident, mapped int64 }

// MallocArenas names the variable that must be 1 when a Go program starts under `ulimit -v`, unless
// it was built with CGO_ENABLED=0. Otherwise package net links the C library, which maps an unused
// heap of 64 MB for each thread and so leaves Go too few addresses.
const MallocArenas = "MALLOC_ARENA_MAX"

var systemCaps = sync.OnceValue(readCaps)

// MemoryLimit returns the bytes that the process may hold: the least of GOMEMLIMIT,
// its control group's limit, its resource limits and the machine's memory.
func MemoryLimit() int64 {
	return min(debug.SetMemoryLimit(-1), systemCaps().resident, systemCaps().mapped)
}

// CollectInTime has Go collect garbage before the limit is reached, also in work that is not watched.
// It changes the whole process, so only a main package calls it.
func CollectInTime() {
	debug.SetMemoryLimit(MemoryLimit())
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, min(24<<20, MemoryLimit()/64))
		paceCollector(struct{}{})
	}
}

// ballast lets a small heap grow by that much, so that a quick answer waits for no collection. It is never touched, and so takes no memory.
var ballast []byte //nolint:unused // it only has to be live

// paceCollector lets a large heap grow by less than its own size, and runs again after each collection. Such a heap
// is mostly weights, which hold no pointers and so cost the collector nothing.
func paceCollector(none struct{}) {
	const room, leastPercent = 80 << 20, 20
	live := [...]metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live[:])
	debug.SetGCPercent(int(max(leastPercent, 100*room/max(live[0].Value.Uint64(), room))))
	runtime.AddCleanup(new(*byte), paceCollector, none)
}

// MemoryFits reports whether that many more bytes can be allocated. It may collect garbage to make room.
func MemoryFits(bytes int) bool { return bytes < smallAllocation || fits(int64(bytes)) }

func fits(bytes int64) bool {
	// The rest is for the program itself, and for the time that stopping takes.
	ceiling := MemoryLimit() / 4 * 3
	if bytes > ceiling {
		return false
	}
	for collections := 0; ; collections++ {
		mapped, idle := memoryUsage()
		// Idle memory lies in pieces, so a large block may need new addresses.
		if mapped-idle+bytes <= ceiling && (bytes <= idle/8 || bytes <= systemCaps().mapped-mapped) {
			return true
		}
		if collections == 2 { // a sync.Pool is emptied only by the second collection
			return false
		}
		runtime.GC()
		ceiling -= ceiling / 16 // without headroom, work near the limit would do little but collect
	}
}

func memoryUsage() (mapped, idle int64) {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples[:])
	read := func(i int) int64 { return int64(min(samples[i].Value.Uint64(), math.MaxInt64)) }
	return read(0), read(1) + read(2)
}

// NeedMemory panics with ErrOutOfMemory unless the bytes fit. It is for inner loops that
// cannot return an error, under a function that defers CatchOutOfMemory.
func NeedMemory(bytes int) {
	if !MemoryFits(bytes) {
		panic(ErrOutOfMemory)
	}
}

// CatchOutOfMemory turns the panic of NeedMemory into the error that err points to. It must be deferred.
func CatchOutOfMemory(err *error) {
	if fault := recover(); fault == ErrOutOfMemory { //nolint:errorlint // NeedMemory panics with just this value
		*err = ErrOutOfMemory
	} else if fault != nil {
		panic(fault)
	}
}

// WatchMemory returns a context that ends, with the cause ErrOutOfMemory, when memory runs out.
// The caller must call stop.
func WatchMemory(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	// Quick work ends before it costs a goroutine.
	watcher := time.AfterFunc(watchInterval, func() {
		for ; ctx.Err() == nil; time.Sleep(watchInterval) {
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
