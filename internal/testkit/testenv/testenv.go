// Package testenv finds the tables and published files that tests need. A test
// whose needs are not met is skipped with the reason, except in CI, where it fails.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Skip skips t for the given reason, or fails it in CI.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("nothing may be skipped in CI: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Published returns the path of a file in the mirror folder, given as OWNER/REPO/path.
func Published(t testing.TB, path ...string) string {
	t.Helper()
	mirror := os.Getenv("UINTLAB_MIRROR")
	if mirror == "" {
		Skip(t, "needs the published files: set UINTLAB_MIRROR to a folder that holds them")
	}
	full := filepath.Join(append([]string{mirror}, path...)...)
	if _, err := os.Stat(full); err != nil {
		Skip(t, "needs a file that is not at hand: %v", err)
	}
	return full
}
