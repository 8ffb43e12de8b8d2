package main

import (
	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/kernel"
)

func kernelCommand() *cobra.Command {
	var inst kernel.Installation
	cmd := &cobra.Command{
		Use:    "kernel --go PROGRAM --tools DIR --release DIR CONNECTION.json",
		Hidden: true,
		Args:   argumentCount(1, 1),
		RunE:   func(_ *cobra.Command, args []string) error { return kernel.Serve(&inst, args[0]) },
	}
	cmd.Flags().StringVar(&inst.Go, "go", "", "the go `program`")
	cmd.Flags().StringVar(&inst.Tools, "tools", "", "the `folder` of GoNB, goimports and gopls")
	cmd.Flags().StringVar(&inst.Release, "release", "", "the `folder` of the library")
	return cmd
}
