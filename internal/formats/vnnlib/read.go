package vnnlib

import (
	"context"
	"io"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/files"
)

// Read reads the specification at path, which may be gzipped, for a model with the given numbers
// of inputs and outputs. Its errors start with the path, line and column; if ctx ends, the error is ctx's.
func Read(ctx context.Context, path string, inputs, outputs int) (*query.Query, error) {
	spec, err := read(ctx, path, inputs, outputs, false, nil)
	if err != nil {
		return nil, err
	}
	return logic.MultiplyOut(ctx, spec.Query)
}

// ReadSpec is Read for a caller that can run several copies of the model, and branch on disjunctions. Fit may be nil.
func ReadSpec(ctx context.Context, path string, inputs, outputs int, fit Fit) (Spec, error) {
	return read(ctx, path, inputs, outputs, true, fit)
}

func read(ctx context.Context, path string, inputs, outputs int, allowCopies bool, fit Fit) (Spec, error) {
	return files.Await(ctx, func() (Spec, error) {
		file, err := files.Open(path, files.Spec)
		if err != nil {
			return Spec{}, err
		}
		defer func() { _ = file.Close() }()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		p := newParser(ctx, path, readAhead(ctx, file), inputs, outputs)
		p.allowCopies, p.fit = allowCopies, fit
		return p.parse()
	})
}

// prefetcher reads on a goroutine of its own, so that unpacking and parsing
// overlap and a stalled source does not outlast the context.
type prefetcher struct {
	ctx     context.Context
	chunks  chan chunk
	current chunk
}

type chunk struct {
	data []byte
	err  error
}

// readAhead reads from source until it fails or ctx ends.
func readAhead(ctx context.Context, source io.Reader) io.Reader {
	const queued = 6
	p := &prefetcher{ctx: ctx, chunks: make(chan chunk, queued)}
	go func() {
		// Besides the queued buffers, one is being filled and one emptied.
		var ring [queued + 2][]byte
		for i := 0; ; i = (i + 1) % len(ring) {
			if ring[i] == nil {
				ring[i] = make([]byte, 2*bufferSize)
			}
			c := fill(ring[i], source)
			select {
			case p.chunks <- c:
			case <-ctx.Done():
				return
			}
			if c.err != nil {
				return
			}
		}
	}()
	return p
}

func fill(room []byte, source io.Reader) chunk {
	c := chunk{data: room[:0]}
	for c.err == nil && len(c.data) < len(room) {
		var n int
		n, c.err = source.Read(room[len(c.data):])
		c.data = room[:len(c.data)+n]
	}
	return c
}

func (p *prefetcher) Read(into []byte) (int, error) {
	if len(p.current.data) == 0 {
		if p.current.err != nil {
			return 0, p.current.err
		}
		select {
		case p.current = <-p.chunks:
		case <-p.ctx.Done():
			return 0, p.ctx.Err()
		}
	}
	n := copy(into, p.current.data)
	p.current.data = p.current.data[n:]
	return n, nil
}

// Record keeps what a command needs to answer a specification in its own terms.
type Record struct {
	// Networks, if it is set, has the name that the specification must give each model.
	Networks []string

	Spec Spec
	// X and Y are the counterexample, with the values of all networks end to end.
	X, Y []float64
}
