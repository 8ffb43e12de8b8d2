// Package about says which version of the product this is, and what it runs on.
package about

import (
	_ "embed"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// The version is a file and not a linker flag, since cells are built from the
// sources that a release carries. scripts/release.sh overlays it.
//
//go:embed version.txt
var version string

// Version returns the product's version.
func Version() string { return strings.TrimSpace(version) }

// Processor returns the processor's name, or its architecture if that is all that is known.
func Processor() string {
	if runtime.GOOS == "darwin" {
		if name, err := exec.Command("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string").Output(); err == nil {
			return strings.TrimSpace(string(name))
		}
	}
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if name := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); name != nil {
		return string(name[1])
	}
	return runtime.GOARCH
}
