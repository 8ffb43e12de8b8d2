//go:build !linux

package z3

import "os/exec"

// tether has no help from the kernel here. If this process is killed, z3
// finishes its current check, finds its input closed, and exits.
func tether(*exec.Cmd) {}
