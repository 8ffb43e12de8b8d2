// Package server is the kernel that Jupyter talks to. It rewrites cells, and
// hands running them, and the magics, to GoNB.
package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/uintlab/uintlab/kernel/internal/install"
	"github.com/uintlab/uintlab/kernel/internal/protocol"
	"github.com/uintlab/uintlab/kernel/internal/translate"
)

type content = map[string]any

// A kernel serves one notebook. Only its shell loop touches the fields from warming on.
type kernel struct {
	inst                         *install.Installation
	shell, control, stdin, iopub *protocol.Socket
	connectionName               string
	folder                       *folder
	gonb                         atomic.Pointer[gonb]
	queue                        chan *protocol.Message           // requests that wait their turn
	running                      atomic.Pointer[execution]        // the cell being executed
	shutdown                     atomic.Pointer[protocol.Message] // the request to shut down, once it has come
	quit                         context.CancelCauseFunc
	ending                       sync.Mutex // held while running is cleared
	widgets                      widgets

	warming           sync.WaitGroup // done once the notebook may be used
	notebook          *translate.Notebook
	module            string         // GoNB's folder
	settings          []string       // the magics that have changed GoNB, to repeat after a restart
	restartUnreported bool           // GoNB was restarted, and no cell has said so
	count             int            // of the cells executed
	cells             map[int]string // their texts, for error messages
	panels            []*panel
}

var errShutdown = errors.New("shut down")

// Serve is the kernel, until Jupyter shuts it down or goes away.
func Serve(inst *install.Installation, connectionFile string) error {
	connection, err := protocol.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	for _, part := range []string{inst.Tools, inst.Release} {
		hold, err := install.Hold(part)
		if err != nil {
			return err
		}
		defer func() { _ = hold.Close() }()
	}
	sockets, closeSockets := context.WithCancel(context.Background())
	defer closeSockets()
	ctx, quit := context.WithCancelCause(sockets)
	defer quit(nil)
	k := &kernel{inst: inst, connectionName: filepath.Base(connectionFile), queue: make(chan *protocol.Message, 10000), quit: quit, cells: map[int]string{}}
	k.widgets.byID = map[string]*widget{}
	if err := k.listen(sockets, connection); err != nil {
		return err
	}
	go k.watch(ctx)
	err = k.run(ctx)
	if request := k.shutdown.Load(); request != nil {
		reply := content{"status": "ok", "restart": false}
		request.Decode(&reply)
		k.publish("shutdown_reply", reply, request)
		k.control.Write(protocol.New("shutdown_reply", reply, request))
		time.Sleep(20 * time.Millisecond) // publishing does not wait for the message to leave
	}
	if errors.Is(context.Cause(ctx), errShutdown) {
		return nil
	}
	return err
}

// run starts GoNB, serves requests until ctx ends, and leaves nothing behind.
func (k *kernel) run(ctx context.Context) (err error) {
	if k.folder, err = makeFolder(); err != nil {
		return err
	}
	defer k.folder.remove()
	if err := k.setEnvironment(); err != nil {
		return err
	}
	if err := k.launch(ctx); err != nil {
		return err
	}
	defer func() { k.gonb.Load().stop() }()
	k.notebook = translate.New(k.module, k.folder.values())
	k.notebook.Packages.Flags = install.CellFlags()
	k.warming.Go(func() { k.notebook.Packages.WarmUp(ctx) })
	go k.shell.Serve(ctx.Done(), k.receive)
	go k.stdin.Serve(ctx.Done(), func(m *protocol.Message) { pass(m, k.gonb.Load().stdin) })
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case request := <-k.queue:
			k.answer(ctx, request)
		}
	}
}

func (k *kernel) setEnvironment() error {
	path := strings.Join([]string{k.folder.bin(), k.inst.Release, filepath.Dir(k.inst.Go), os.Getenv("PATH")}, string(os.PathListSeparator))
	// A workspace or a target that is meant for the user's own projects would break every cell.
	return errors.Join(os.Setenv("PATH", path), os.Unsetenv("GOWORK"), os.Unsetenv("GOOS"), os.Unsetenv("GOARCH"))
}

func (k *kernel) listen(ctx context.Context, c protocol.Connection) (err error) {
	open := func(socket zmq4.Socket, port int) *protocol.Socket {
		if err == nil {
			err = socket.Listen(c.Address(port))
		}
		return &protocol.Socket{Socket: socket, Key: c.Key}
	}
	k.shell = open(zmq4.NewRouter(ctx, quiet), c.Shell)
	k.control = open(zmq4.NewRouter(ctx, quiet), c.Control)
	k.stdin = open(zmq4.NewRouter(ctx, quiet), c.Stdin)
	k.iopub = open(zmq4.NewPub(ctx, quiet), c.IOPub)
	heartbeat := open(zmq4.NewRouter(ctx, quiet), c.Heartbeat)
	if err != nil {
		return fmt.Errorf("the kernel cannot listen: %w", err)
	}
	go func() {
		for ctx.Err() == nil {
			if ping, err := heartbeat.Recv(); err == nil {
				_ = heartbeat.SendMulti(ping) // the client pings again
			}
		}
	}()
	go k.control.Serve(ctx.Done(), k.answerControl)
	return nil
}

// watch handles signals, and ends a kernel whose Jupyter has died.
func (k *kernel) watch(ctx context.Context) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	parent := os.Getppid()
	for ctx.Err() == nil {
		select {
		case s := <-signals:
			if s == os.Interrupt {
				k.interrupt()
			} else {
				k.quit(errShutdown)
			}
		case <-time.After(time.Second):
			if os.Getppid() != parent && os.Getenv("JPY_PARENT_PID") != "" {
				k.quit(errShutdown)
			}
		}
	}
}

// answerControl answers the control channel, which does not wait for the running cell.
func (k *kernel) answerControl(request *protocol.Message) {
	switch request.Type() {
	case "interrupt_request":
		k.interrupt()
		k.control.Write(protocol.New("interrupt_reply", content{"status": "ok"}, request))
	case "kernel_info_request":
		k.meanwhile(request, func() { k.control.Write(protocol.New("kernel_info_reply", info(), request)) })
	case "shutdown_request":
		k.shutdown.Store(request)
		k.quit(errShutdown)
	}
}

func (k *kernel) receive(request *protocol.Message) {
	switch request.Type() {
	case "comm_open", "comm_msg", "comm_close", "comm_info_request":
		k.answerComm(request)
	case "kernel_info_request": // Jupyter gives up on a kernel that is slow with this one, and a reloaded page waits for it
		k.meanwhile(request, func() { k.shell.Write(protocol.New("kernel_info_reply", info(), request)) })
	case "shutdown_request":
		k.shell.Write(protocol.New("shutdown_reply", content{"status": "ok", "restart": false}, request))
		k.quit(errShutdown)
	default:
		k.queue <- request
	}
}

func pass(m *protocol.Message, to *protocol.Socket) {
	passed := *m
	passed.Route = nil
	to.Write(&passed)
}

func (k *kernel) answer(ctx context.Context, request *protocol.Message) {
	k.whileBusy(request, func() {
		k.warming.Wait()
		var reply content
		switch request.Type() {
		case "execute_request":
			reply = k.execute(ctx, request)
		case "complete_request":
			reply = k.complete(ctx, request)
		case "inspect_request":
			reply = k.inspect(ctx, request)
		case "is_complete_request":
			reply = content{"status": translate.Split(readQuestion(request).Code).Status(), "indent": "\t"}
			if reply["status"] != "incomplete" {
				delete(reply, "indent")
			}
		case "history_request":
			reply = content{"status": "ok", "history": []any{}}
		default:
			return
		}
		var waiting []*protocol.Message
		if request.Type() == "execute_request" && reply["status"] == "error" {
			waiting = k.takeWaiting(request)
		}
		k.shell.Write(protocol.New(strings.TrimSuffix(request.Type(), "request")+"reply", reply, request))
		k.abort(waiting)
	})
}

func (k *kernel) whileBusy(request *protocol.Message, work func()) {
	k.publish("status", content{"execution_state": "busy"}, request)
	work()
	k.publish("status", content{"execution_state": "idle"}, request)
}

// meanwhile is whileBusy for a request that does not wait its turn. A running cell keeps the kernel busy after it.
func (k *kernel) meanwhile(request *protocol.Message, work func()) {
	k.whileBusy(request, work)
	k.ending.Lock()
	defer k.ending.Unlock()
	if e := k.running.Load(); e != nil {
		k.publish("status", content{"execution_state": "busy"}, e.request)
	}
}

func (k *kernel) publish(kind string, c content, parent *protocol.Message) {
	k.forward(protocol.New(kind, c, parent))
}

func (k *kernel) forward(m *protocol.Message) {
	m.Route = [][]byte{[]byte(m.Type())}
	k.iopub.Write(m)
}

func info() content {
	return content{
		"status":                 "ok",
		"protocol_version":       protocol.Version,
		"implementation":         "uintlab",
		"implementation_version": "1",
		"banner":                 "UINT Lab: Go cells, run by GoNB",
		"language_info": content{
			"name": "go", "version": strings.TrimPrefix(runtime.Version(), "go"), "mimetype": "text/x-go", "file_extension": ".go",
		},
	}
}
