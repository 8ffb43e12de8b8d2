package main

import (
	"context"

	"github.com/uintlab/uintlab/kernel"
)

func kernelCommand() command {
	return command{name: "kernel", usage: "--go PROGRAM --tools DIR --release DIR CONNECTION.json", run: serveKernel}
}

func serveKernel(_ context.Context, call *invocation) error {
	var inst kernel.Installation
	call.flags.StringVar(&inst.Go, "go", "", "the go `program`")
	call.flags.StringVar(&inst.Tools, "tools", "", "the `folder` of GoNB, goimports and gopls")
	call.flags.StringVar(&inst.Release, "release", "", "the `folder` of the library")
	words, err := call.parse(1, 1)
	if err != nil {
		return err
	}
	return kernel.Serve(&inst, words[0])
}
