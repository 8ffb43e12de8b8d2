package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/uintlab/uintlab/internal/support/files"
)

// Lab runs JupyterLab on the user's copy of the notebooks in dir until ctx
// ends. Unless options say otherwise, it asks for a token and listens on loopback.
func (inst *Installation) Lab(ctx context.Context, dir string, options []string, log io.Writer) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	notebooks, _ := fs.Sub(inst.source, "notebooks") // it fails only for an invalid name
	copied, err := copyMissing(notebooks, dir)
	if err != nil {
		return fmt.Errorf("the notebooks cannot be copied: %w", err)
	}
	if len(copied) > 0 {
		// Jupyter hides the pictures of a notebook that it does not trust.
		const trust = "from nbformat.sign import TrustNotebookApp as app; app.launch_instance()"
		if inst.python(ctx, append([]string{"-c", trust}, copied...)...).Run() != nil {
			fmt.Fprintln(log, "Jupyter could not mark the notebooks as trusted: their pictures show once they have run")
		}
	}
	fmt.Fprintln(log, "your notebooks are in", dir)
	args := []string{"-m", "jupyterlab", "--ServerApp.root_dir=" + dir, "--MappingKernelManager.default_kernel_name=" + kernelName, "-y"}
	if os.Geteuid() == 0 {
		args = append(args, "--allow-root")
	}
	cmd := inst.python(ctx, append(args, options...)...)
	// These defaults make Lab save the state of widgets, without which an explorer is an error in a notebook that is opened again.
	settings := append(filepath.SplitList(os.Getenv("JUPYTER_CONFIG_PATH")), inst.shipped("settings"))
	cmd.Env = append(cmd.Environ(), "JUPYTER_CONFIG_PATH="+strings.Join(settings, string(os.PathListSeparator)))
	cmd.Dir, cmd.Stdout, cmd.Stderr = inst.data, log, log
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("JupyterLab stopped: %w", err)
	}
	return nil
}

// python returns a command that is asked to stop when ctx ends, which gives it
// time to shut its kernels down.
func (inst *Installation) python(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, inst.Python, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 15 * time.Second
	return cmd
}

// copyMissing copies the files that dir lacks, and never touches one that it
// has. It returns the notebooks that it copied.
func copyMissing(from fs.FS, dir string) (notebooks []string, err error) {
	err = eachSource(from, func(name string, content []byte) error {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if filepath.Ext(name) == ".ipynb" {
			notebooks = append(notebooks, path)
		}
		return files.WriteBytes(path, content)
	})
	return notebooks, err
}
