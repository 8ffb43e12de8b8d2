package vnnlib

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// repeating is a text without end. It counts the bytes that are read.
type repeating struct {
	text string
	read int
}

func (r *repeating) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.read%len(r.text):])
	r.read += n
	return n, nil
}

// unending are specifications that go on for ever, with the refusal and the MiB that may be read before it.
var unending = map[string]struct {
	start, repeated, want string
	most                  int
}{
	"alternatives": {declared + "(assert (or", "(and (>= X_0 1) (<= X_0 2) (<= Y_0 3))", "over 256 MiB of memory", 64},
	"assertions":   {declared, "(assert (<= Y_0 1))", "over 256 MiB of memory", 64},
	"comparisons":  {declared, "(assert (< Y_0 Y_1))", "over 256 MiB of memory", 64},
	"constants":    {declared + "(assert (or", " true", "over 256 MiB of memory", 16},
	"bindings":     {declared + "(assert (let (", "(a 1)", "over 256 MiB of memory", 8},
	"sum":          {declared + "(assert (<= 0 (+", " 1", "more than 1048576 arguments", 4},
	"brackets":     {declared + "(assert", "(and", "nest more than", 1},
	"word":         {declared + "(assert (<= X_0 ", "1", "longer than 4096 bytes", 1},
	"Marabou":      {"x0", " +x1", "more than 1048576 terms", 8},
	"networks":     {"(declare-network n (declare-input A real [2000000000,2000000000])", " ", "expected a shape", 1},
}

func readUnending(ctx context.Context, name string) (read int, err error) {
	c := unending[name]
	rest := &repeating{text: strings.Repeat(c.repeated, 1000)}
	_, err = parseFrom(ctx, name, io.MultiReader(strings.NewReader(c.start), rest), 2, 2)
	return rest.read, err
}

func TestUnendingSpecificationsAreRefusedEarly(t *testing.T) {
	for name, c := range unending {
		if read, err := readUnending(t.Context(), name); err == nil || !strings.Contains(err.Error(), c.want) || read > c.most<<20 {
			t.Errorf("%s: %d MiB were read, with the error %v", name, read>>20, err)
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name := range unending {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := readUnending(b.Context(), name); err == nil {
					b.Fatal("it was read")
				}
			}
		})
	}
}

func TestASpecificationThatDoesNotFitIsOutOfMemory(t *testing.T) {
	testenv.LimitMemory(t, 64<<20)
	if _, err := readUnending(t.Context(), "alternatives"); !errors.Is(err, resource.ErrOutOfMemory) {
		t.Errorf("as it is written: got %v", err)
	}
	multiplied := declared + "(assert (or (<= Y_0 -1) (and" + strings.Repeat("(or (<= Y_0 0) (<= Y_1 0))", 18) + ")))"
	if _, err := parseFrom(t.Context(), "spec", strings.NewReader(multiplied), 2, 2); !errors.Is(err, resource.ErrOutOfMemory) {
		t.Errorf("once multiplied out: got %v", err)
	}
}

func TestTheContextEndsTheWaitForAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spec")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Read(ctx, path, 2, 2); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestALongSumCannotBeUsedWithoutEnd(t *testing.T) {
	const inputs = 1000
	var declarations, sum strings.Builder
	for v := range inputs + 1 {
		fmt.Fprintf(&declarations, "(declare-const %s Real)", variableName(v, inputs))
		fmt.Fprintf(&sum, " %s", variableName(v, inputs))
	}
	text := fmt.Sprintf("%s(assert (let ((s (+%s))) (<= 0 (+%s))))", &declarations, &sum, strings.Repeat(" s", 100_000))
	_, err := parseFrom(t.Context(), "spec", strings.NewReader(text), inputs, 1)
	if err == nil || !strings.Contains(err.Error(), "writing out the defined names") {
		t.Errorf("got %v", err)
	}
}
