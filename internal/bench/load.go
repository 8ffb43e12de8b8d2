package bench

import (
	"context"

	"github.com/uintlab/uintlab/uint"
)

// Load is uint.Load, but returns ctx's error as soon as ctx ends. The reading then finishes unheeded.
func Load(ctx context.Context, path string) (*uint.Model, error) {
	type loaded struct {
		model *uint.Model
		err   error
	}
	done := make(chan loaded, 1)
	go func() {
		m, err := uint.Load(path)
		done <- loaded{m, err}
	}()
	select {
	case l := <-done:
		return l.model, l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
