// Package kernel is the Jupyter kernel. It is the front door for the uintlab command, and no part
// of the library's API. The work is done in kernel/internal:
//
//	install    sets up the parts, and starts Jupyter
//	server     is the process that Jupyter talks to; GoNB runs behind it
//	protocol   reads and writes Jupyter's messages
//	translate  turns a cell into a Go program, and completes names
//	cellrun    is linked into that program
//	snapshot   carries its variables to the next cell
//
// The tests in this folder need the build tag jupyter. They run real Jupyter and GoNB.
package kernel

import (
	"context"
	"io"

	"github.com/uintlab/uintlab"
	"github.com/uintlab/uintlab/kernel/internal/install"
	"github.com/uintlab/uintlab/kernel/internal/server"
)

type (
	// Installation names the programs and folders that a kernel runs with.
	Installation = install.Installation
	// Finding is the state of one part of the installation.
	Finding = install.Finding
	// Job is a batch of notebooks to execute.
	Job = install.Job
	// Parameter is a value that a job gives to each notebook.
	Parameter = install.Parameter
)

// Install sets up what is missing and registers the kernel. The result can open JupyterLab and run jobs.
func Install(ctx context.Context, log io.Writer) (*Installation, error) {
	return install.Install(ctx, uintlab.Source(), log)
}

// Examine reports the state of each part of the installation.
func Examine(ctx context.Context) []Finding { return install.Examine(ctx, uintlab.Source()) }

// Uninstall removes what Install made.
func Uninstall(ctx context.Context, log io.Writer) error { return install.Uninstall(ctx, log) }

// Draw is for the kernel, which has a cell's result drawn in another process.
func Draw(file string, out io.Writer) error { return server.Draw(file, out) }

// Serve answers Jupyter on the ports that its connection file names, until it is shut down.
func Serve(inst *Installation, connectionFile string) error {
	return server.Serve(inst, connectionFile)
}
