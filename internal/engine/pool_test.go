package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestPoolSharesItsCoresAndReturnsFailures(t *testing.T) {
	var asked []int
	pool := Pool{Threads: 4, Engine: func(threads int) Engine {
		asked = append(asked, threads)
		return nil
	}}
	done := make([]bool, 9)
	for _, n := range []int{2, len(done)} {
		if err := pool.Each(n, func(i int, _ Engine) error { done[i] = true; return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(asked, []int{2, 2, 1, 1, 1, 1}) || slices.Contains(done, false) {
		t.Errorf("the engines had %v threads, and the jobs done are %v", asked, done)
	}
	failure := errors.New("failure")
	if err := pool.Each(9, func(int, Engine) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if err := pool.Each(9, func(int, Engine) error { panic("fault") }); err == nil || !strings.Contains(err.Error(), "fault") {
		t.Errorf("got %v", err)
	}
}
