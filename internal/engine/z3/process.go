package z3

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	mostMemory = 4 << 30
	endOfReply = "end-of-reply"
	howToGet   = "run `uintlab install`, or install z3 yourself (`pip install z3-solver`, `apt install z3` or `brew install z3`) and put it on PATH or name it in UINTLAB_Z3"
)

// ErrMissing is wrapped by the error for a z3 that cannot be found.
var ErrMissing = errors.New("the z3 program was not found")

// Find returns the z3 program: the one that $UINTLAB_Z3 names, else the one on
// PATH, else the one in uintlab's private environment.
func Find() (string, error) {
	if named := os.Getenv("UINTLAB_Z3"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%w where UINTLAB_Z3 says (%w): unset that and %s", ErrMissing, err, howToGet)
		}
		return path, nil
	}
	if path, err := exec.LookPath("z3"); err == nil {
		return path, nil
	}
	if dir, err := files.EnvBin(); err == nil {
		if path, err := exec.LookPath(filepath.Join(dir, "z3")); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: %s", ErrMissing, howToGet)
}

// process is a running z3. It dies when its context ends.
type process struct {
	ctx     context.Context
	kill    context.CancelFunc
	path    string
	input   io.Writer
	output  *io.PipeReader
	replies *bufio.Reader
	ended   chan struct{}
	work    resource.Work // that z3 has counted so far
	status  error         // how it ended; read only after ended is closed
}

func start(ctx context.Context) (*process, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	p := &process{path: path, ended: make(chan struct{})}
	p.ctx, p.kill = context.WithCancel(ctx)
	cmd := exec.CommandContext(p.ctx, path, "-smt2", "-in", fmt.Sprint("-memory:", max(min(mostMemory, resource.MemoryLimit()/2)>>20, 32)))
	output, sink := io.Pipe()
	p.output, p.replies = output, bufio.NewReader(output)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = sink, sink, 100*time.Millisecond
	tether(cmd)
	started := make(chan error)
	go func() {
		// Linux kills z3 when the thread that started it ends, so that thread must outlive z3.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		p.input, err = cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		started <- err
		if err == nil {
			p.status = cmd.Wait()
		}
		_ = sink.Close()
		close(p.ended)
	}()
	if err := <-started; err != nil {
		p.kill()
		return nil, fmt.Errorf("cannot start %s: %w", path, err)
	}
	return p, nil
}

// close returns once z3 is gone.
func (p *process) close() {
	p.kill()
	_ = p.output.Close()
	<-p.ended
}

// send gives z3 commands and returns all that it prints in reply.
func (p *process) send(commands ...string) (string, error) {
	if err := p.ctx.Err(); err != nil {
		return "", err // z3 may not be dead yet
	}
	written := make(chan struct{})
	// z3 may print while it is still being written to.
	go func() {
		defer close(written)
		for _, text := range append(commands, "\n(echo \""+endOfReply+"\")\n") {
			_, _ = io.WriteString(p.input, text) // if z3 has died, the reader finds out
		}
	}()
	var reply strings.Builder
	for {
		line, err := p.replies.ReadString('\n')
		if strings.Trim(line, "\"\r\n") == endOfReply {
			<-written
			return strings.TrimSpace(reply.String()), nil
		}
		reply.WriteString(line)
		if err != nil {
			return "", p.died(reply.String())
		}
	}
}

func (p *process) died(lastOutput string) error {
	<-p.ended
	switch {
	case p.ctx.Err() != nil:
		return p.ctx.Err()
	case strings.Contains(lastOutput, "out of memory"):
		return resource.ErrOutOfMemory
	}
	err := fmt.Errorf("z3 (%s) ended before it answered: %w", p.path, cmp.Or(p.status, errors.New("exit status 0")))
	if lastOutput != "" {
		err = fmt.Errorf("%w, after printing %.200q", err, lastOutput)
	}
	return err
}

// verdict is the solver's answer to check-sat.
type verdict uint8

const (
	unknown verdict = iota
	unsat
	sat
)

// check gives z3 commands that print nothing, and then asks for a verdict.
// z3 carries on after an error, so anything besides the verdict voids it.
func (p *process) check(limit resource.Work, commands ...string) (verdict, error) {
	reply, err := p.checkWithin(limit, commands)
	switch {
	case err != nil:
		return unknown, err
	case reply == "sat":
		return sat, nil
	case reply == "unsat":
		return unsat, nil
	case reply == "unknown" || strings.Contains(reply, "canceled") || strings.Contains(reply, "resource limit"):
		return unknown, nil
	case strings.Contains(reply, "out of memory"):
		return unknown, resource.ErrOutOfMemory
	}
	return unknown, p.unexpected(reply)
}

func (p *process) unexpected(reply string) error {
	return fmt.Errorf("z3 (%s) gave an unexpected reply: %.200q", p.path, reply)
}
