package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/uintlab/uintlab/kernel"
)

func labCommand() command {
	return command{
		name:    "lab",
		usage:   "[--dir DIR] [--port N] [--ip ADDRESS] [--no-browser]",
		summary: "set up what is missing, then open JupyterLab on a copy of the notebooks",
		run:     lab,
	}
}

func lab(ctx context.Context, call *invocation) error {
	dir := call.flags.String("dir", "", "the `folder` for your copy of the notebooks (default ~/uintlab-notebooks)")
	port := call.flags.Uint("port", 8888, "the first port to try")
	ip := call.flags.String("ip", "127.0.0.1", "the `address` to listen on")
	noBrowser := call.flags.Bool("no-browser", false, "only print the address")
	if _, err := call.parse(0, 0); err != nil {
		return err
	}
	if *port > 65535 {
		return usagef("there is no port %d", *port)
	}
	if *dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return usagef("there is no home folder for the notebooks: give --dir")
		}
		*dir = filepath.Join(user, "uintlab-notebooks")
	}
	inst, err := kernel.Install(ctx, call.stderr)
	if err != nil {
		return err
	}
	options := []string{"--ip=" + *ip, fmt.Sprint("--port=", *port)}
	if *noBrowser {
		options = append(options, "--no-browser")
	}
	return inst.Lab(ctx, *dir, options, call.stderr)
}
