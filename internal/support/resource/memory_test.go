package resource

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func TestGarbageMakesRoomAndLiveDataDoesNot(t *testing.T) {
	testenv.LimitMemory(t, 100<<20)
	held := make([]byte, 50<<20)
	if MemoryFits(40 << 20) {
		t.Error("40 MB fit beside 50 MB, under a limit of 100 MB")
	}
	runtime.KeepAlive(held)
	if !MemoryFits(40 << 20) {
		t.Error("40 MB do not fit beside garbage")
	}
}

func TestCatchStopsOnlyThePanicOfNeed(t *testing.T) {
	caught := func(work func()) (err error) {
		defer CatchOutOfMemory(&err)
		work()
		return nil
	}
	if err := caught(func() { NeedMemory(1 << 60) }); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	defer func() {
		if fault := recover(); fault != "a bug" {
			t.Errorf("got %v", fault)
		}
	}()
	t.Error(caught(func() { panic("a bug") }))
}

func TestWatchEndsWorkThatGrows(t *testing.T) {
	testenv.LimitMemory(t, 40<<20)
	ctx, stop := WatchMemory(t.Context())
	defer stop()
	var held [][]byte
	for len(held) < 1<<10 {
		held = append(held, make([]byte, 1<<15))
	}
	select {
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	if runtime.KeepAlive(held); !errors.Is(context.Cause(ctx), ErrOutOfMemory) {
		t.Errorf("got %v", context.Cause(ctx))
	}
}
