package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/kernel"
)

func installCommand() *cobra.Command {
	return &cobra.Command{Use: "install", Short: `set up what is missing, and register the Jupyter kernel "uintlab"`, Args: argumentCount(0, 0), RunE: install}
}

func install(cmd *cobra.Command, _ []string) error {
	if _, err := kernel.Install(cmd.Context(), cmd.ErrOrStderr()); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "The kernel \"uintlab\" is ready. `uintlab lab` opens the notebooks.")
	return nil
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{Use: "doctor", Short: "say what the kernel lacks, and how to mend it", Args: argumentCount(0, 0), RunE: doctor}
}

func doctor(cmd *cobra.Command, _ []string) (err error) {
	for _, finding := range kernel.Examine(cmd.Context()) {
		state := "ok"
		if !finding.OK {
			state, err = "missing", errors.New("the kernel is not ready")
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%-8s %-11s %s\n", state, finding.Part, finding.Detail)
	}
	return err
}

func uninstallCommand() *cobra.Command {
	return &cobra.Command{Use: "uninstall", Short: "remove what install made; notebooks and downloads stay", Args: argumentCount(0, 0), RunE: uninstall}
}

func uninstall(cmd *cobra.Command, _ []string) error {
	return kernel.Uninstall(cmd.Context(), cmd.OutOrStdout())
}

func kernelCommand() *cobra.Command {
	var inst kernel.Installation
	cmd := &cobra.Command{
		Use:    "kernel --go PROGRAM --tools DIR --release DIR CONNECTION.json",
		Hidden: true,
		Args:   argumentCount(1, 1),
	}
	draw := cmd.Flags().Bool("draw", false, "only draw the result in a cell's file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *draw {
			return kernel.Draw(args[0], cmd.OutOrStdout())
		}
		return kernel.Serve(&inst, args[0])
	}
	cmd.Flags().StringVar(&inst.Go, "go", "", "the go `program`")
	cmd.Flags().StringVar(&inst.Tools, "tools", "", "the `folder` of GoNB")
	cmd.Flags().StringVar(&inst.Release, "release", "", "the `folder` of the library")
	return cmd
}
