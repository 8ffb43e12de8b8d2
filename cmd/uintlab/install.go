package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/uintlab/uintlab/kernel"
)

func installCommand() command {
	return command{name: "install", summary: `set up what is missing, and register the Jupyter kernel "uintlab"`, run: install}
}

func install(ctx context.Context, call *invocation) error {
	if _, err := call.parse(0, 0); err != nil {
		return err
	}
	if _, err := kernel.Install(ctx, call.stderr); err != nil {
		return err
	}
	fmt.Fprintln(call.stdout, "The kernel \"uintlab\" is ready. `uintlab lab` opens the notebooks.")
	return nil
}

func doctorCommand() command {
	return command{name: "doctor", summary: "say what the kernel lacks, and how to mend it", run: doctor}
}

func doctor(ctx context.Context, call *invocation) (err error) {
	if _, err := call.parse(0, 0); err != nil {
		return err
	}
	for _, finding := range kernel.Examine(ctx) {
		state := "ok"
		if !finding.OK {
			state, err = "missing", errors.New("the kernel is not ready")
		}
		fmt.Fprintf(call.stdout, "%-8s %-11s %s\n", state, finding.Part, finding.Detail)
	}
	return err
}

func uninstallCommand() command {
	return command{name: "uninstall", summary: "remove what install made; notebooks and downloads stay", run: uninstall}
}

func uninstall(ctx context.Context, call *invocation) error {
	if _, err := call.parse(0, 0); err != nil {
		return err
	}
	return kernel.Uninstall(ctx, call.stdout)
}
