//go:build !linux

package z3

import "os/exec"

// tether does nothing on this system. If this process is killed, z3 finishes its current check, finds its input closed, and
// exits.
func tether(*exec.Cmd) {}
