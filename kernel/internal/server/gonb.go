package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/uintlab/uintlab/kernel/internal/protocol"
)

// The guard is a script that runs GoNB ($1) in a process group of its own. It holds descriptor 3
// open, which keeps the kernel's folder from being deleted. Its input, copied to descriptor 4, is a
// pipe from the server. That closes even if the server is killed, and the guard then stops GoNB.
// However GoNB ends, the guard kills whatever the cells left running.
const guard = `trap '' INT
exec 4<&0
"$1" -raw_error -logtostderr=false -stderrthreshold=FATAL -log_file=/dev/null -kernel "$2" </dev/null 3>&- &
gonb=$!
(read -r _ <&4; kill $gonb; sleep 2; kill -9 $gonb) &
wait $gonb
kill -9 0`

// A gonb is the GoNB kernel behind the server. It listens on Unix sockets in the kernel's folder.
type gonb struct {
	shell, control, stdin, iopub *protocol.Socket

	dir        string // of its sockets and its temporary files
	connection protocol.Connection
	guard      *exec.Cmd
	lifeline   io.Closer       // the guard's input; closing it stops GoNB
	running    context.Context // ends when GoNB and all that it started have ended
	reported   bool            // a cell has told the user that it ended
	call       atomic.Pointer[call]
}

var errExited = errors.New("GoNB was killed or has crashed")

// A call is a request to GoNB that is being answered.
type call struct {
	request *protocol.Message
	output  func(*protocol.Message) // is given what GoNB publishes
	reply   chan *protocol.Message
	idle    chan struct{}
}

// startGoNB names its connection file like Jupyter's, from which widgets get the kernel's id.
func startGoNB(program string, f *folder, connectionName string) (*gonb, error) {
	f.launches++
	dir := filepath.Join(f.path, strconv.Itoa(f.launches))
	err := os.Mkdir(dir, 0o700)
	if err != nil {
		return nil, err
	}
	g := &gonb{dir: dir, connection: protocol.Connection{
		Transport: "ipc", IP: filepath.Join(dir, "socket"), Scheme: "hmac-sha256", Key: rand.Text(),
		Shell: 1, Control: 2, Stdin: 3, IOPub: 4, Heartbeat: 5,
	}}
	text, _ := json.Marshal(g.connection) // strings and numbers always encode
	file := filepath.Join(dir, connectionName)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	g.guard = exec.Command("/bin/sh", "-c", guard, "uintlab-guard", program, file)
	g.guard.Env = append(g.guard.Environ(), "TMPDIR="+dir)
	g.guard.Stderr, g.guard.ExtraFiles = os.Stderr, []*os.File{f.inUse}
	g.guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if g.lifeline, err = g.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.guard.Start(); err != nil {
		return nil, err
	}
	running, exited := context.WithCancel(context.Background())
	g.running = running
	go func() {
		_ = g.guard.Wait() // it ends by killing itself, and then Wait closes its input
		exited()
	}()
	return g, nil
}

// module returns the folder in which GoNB builds cells.
func (g *gonb) module() (string, error) {
	entries, err := os.ReadDir(g.dir)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "gonb_") {
			return filepath.Join(g.dir, entry.Name()), nil
		}
	}
	return "", cmp.Or(err, errors.New("GoNB has made no folder"))
}

var quiet = zmq4.WithLogger(log.New(io.Discard, "", 0))

// connect returns once GoNB answers. Requests for input, and messages that
// belong to no call, such as those of widgets, go to the two functions.
func (g *gonb) connect(ctx context.Context, ask, publish func(*protocol.Message)) (err error) {
	ctx, hangUp := context.WithCancel(ctx)
	context.AfterFunc(g.running, hangUp)
	c := g.connection
	options := []zmq4.Option{
		quiet, zmq4.WithID(zmq4.SocketIdentity("server")), zmq4.WithDialerRetry(10 * time.Millisecond), zmq4.WithDialerMaxRetries(3000),
	}
	dial := func(open func(context.Context, ...zmq4.Option) zmq4.Socket, port int, handle func(*protocol.Message)) *protocol.Socket {
		s := &protocol.Socket{Socket: open(ctx, options...), Key: c.Key}
		if err == nil {
			err = s.Dial(c.Address(port))
			go s.Serve(ctx.Done(), handle)
		}
		return s
	}
	g.shell = dial(zmq4.NewDealer, c.Shell, g.replied)
	g.control = dial(zmq4.NewDealer, c.Control, func(*protocol.Message) {})
	g.stdin = dial(zmq4.NewDealer, c.Stdin, ask)
	g.iopub = dial(zmq4.NewSub, c.IOPub, func(m *protocol.Message) { g.published(m, publish) })
	if err != nil {
		return fmt.Errorf("GoNB did not start: %w", err)
	}
	if err := g.iopub.SetOption(zmq4.OptionSubscribe, ""); err != nil {
		return err
	}
	// What is published before the subscription takes hold is lost, so ask until it is heard.
	for wait := 200 * time.Millisecond; ctx.Err() == nil; wait *= 2 {
		attempt, cancel := context.WithTimeout(ctx, wait)
		_, err := g.ask(attempt, "kernel_info_request", struct{}{}, nil)
		cancel()
		if err == nil {
			return nil
		}
	}
	return errors.New("GoNB did not start")
}

func (g *gonb) replied(m *protocol.Message) {
	if c := g.call.Load(); c != nil && m.Answers(c.request) {
		select {
		case c.reply <- m:
		default:
		}
	}
}

func (g *gonb) published(m *protocol.Message, other func(*protocol.Message)) {
	c := g.call.Load()
	var status struct {
		State string `json:"execution_state"`
	}
	switch ours := c != nil && m.Answers(c.request); {
	case m.Type() == "status":
		m.Decode(&status)
		if ours && status.State == "idle" {
			close(c.idle)
		}
	case !ours:
		other(m)
	case c.output != nil:
		c.output(m)
	}
}

// ask sends a request and waits for its reply and all its output.
func (g *gonb) ask(ctx context.Context, kind string, content any, output func(*protocol.Message)) (*protocol.Message, error) {
	c := &call{protocol.New(kind, content, nil), output, make(chan *protocol.Message, 1), make(chan struct{})}
	g.call.Store(c)
	defer g.call.Store(nil)
	g.shell.Write(c.request)
	select {
	case <-c.idle:
	case <-g.running.Done():
		return nil, errExited
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case reply := <-c.reply:
		return reply, nil
	case <-time.After(5 * time.Second): // GoNB sends no reply after an internal failure
		return nil, errors.New("GoNB did not answer")
	}
}

// interruptUntil stops what GoNB is running. The cell's program is told first,
// so that it can stop its solvers itself. Then the whole group is, which
// reaches a compiler, or a program that had not started yet.
func (g *gonb) interruptUntil(done <-chan struct{}) {
	g.control.Write(protocol.New("interrupt_request", struct{}{}, nil))
	for {
		select {
		case <-done:
			return
		case <-time.After(300 * time.Millisecond):
			_ = syscall.Kill(-g.guard.Process.Pid, syscall.SIGINT) // it may have just ended
		}
	}
}

func (g *gonb) stop() {
	_ = g.lifeline.Close() // a second close does no harm
	<-g.running.Done()
}
