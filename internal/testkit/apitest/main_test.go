// Package apitest tests the public API as a whole: its listing, the manual's examples, and bad input to every call.
package apitest

import (
	"os"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// TestMain moves to the repository's root, since these tests read the manual and list the packages.
func TestMain(m *testing.M) {
	uint.Must(0, os.Chdir("../../.."))
	m.Run()
}
