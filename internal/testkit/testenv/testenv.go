// Package testenv finds what tests need from outside the repository. A test
// whose needs are not met is skipped with the reason, except in CI, where it fails.
package testenv

import (
	"encoding/csv"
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

// Beside returns a path in a folder next to the mirror: "reference" has the
// expected answers, and "vnncomp" the competition's instances.
func Beside(t testing.TB, path ...string) string {
	t.Helper()
	return Published(t, append([]string{".."}, path...)...)
}

// Rows reads a CSV file with a header, and returns each row by column name.
func Rows(t testing.TB, path string) []map[string]string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%s: %d lines read, error %v", path, len(records), err)
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = make(map[string]string, len(record))
		for column, name := range records[0] {
			rows[i][name] = record[column]
		}
	}
	return rows
}
