package vnnlib

import (
	"context"
	"errors"

	"github.com/uintlab/uintlab/internal/support/files"
)

// InputSizes returns the shapes of the first network's inputs in VNN-LIB 2.0, and otherwise
// the number of inputs that are declared. It leaves mistakes to [Read].
func InputSizes(ctx context.Context, path string) (shapes [][]int, count int, err error) {
	file, err := files.Open(path, files.Spec)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	p := newParser(ctx, path, file, 0, 0)
	p.fit = func(_ string, _ int, inputs, _ []Declared) error {
		for _, d := range inputs {
			shapes = append(shapes, d.Shape)
		}
		return errors.ErrUnsupported // ends the reading
	}
	for p.peek() >= 0 && p.err == nil {
		start := p.expect(opening, "a command").at
		switch string(p.next().text) {
		case "declare-network":
			p.network(start)
			continue
		case "declare-const", "declare-fun":
			if output, index, ok := numbered(string(p.next().text)); ok && !output {
				count = max(count, index+1)
			}
		}
		p.skipList(start)
	}
	return shapes, count, ctx.Err()
}
