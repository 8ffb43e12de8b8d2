package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/kernel"
)

func labCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab [--dir DIR] [--port N] [--ip ADDRESS] [--no-browser]",
		Short: "set up what is missing, then open JupyterLab on a copy of the notebooks",
		Args:  argumentCount(0, 0),
	}
	dir := cmd.Flags().String("dir", "", "the `folder` for your copy of the notebooks (default ~/uintlab-notebooks)")
	port := cmd.Flags().Uint16("port", 8888, "the first port to try")
	ip := cmd.Flags().String("ip", "127.0.0.1", "the `address` to listen on")
	noBrowser := cmd.Flags().Bool("no-browser", false, "only print the address")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dir == "" {
			user, err := os.UserHomeDir()
			if err != nil {
				return usagef("there is no home folder for the notebooks: give --dir")
			}
			*dir = filepath.Join(user, "uintlab-notebooks")
		}
		inst, err := kernel.Install(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		options := []string{"--ip=" + *ip, fmt.Sprint("--port=", *port)}
		if *noBrowser {
			options = append(options, "--no-browser")
		}
		return inst.Lab(cmd.Context(), *dir, options, cmd.ErrOrStderr())
	}
	return cmd
}
