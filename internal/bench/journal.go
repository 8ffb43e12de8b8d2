package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// A journal lies beside the results while a run is unfinished. It is locked, so
// that two runs do not share one file, and it has the number of each line that
// was begun, so that a row which gets the process killed cannot block the others.
type journal struct {
	file  *os.File
	lock  *flock.Flock
	begun map[int]int // by line of the list: its last position in the journal, from 1
}

func openJournal(results string) (*journal, error) {
	if err := os.MkdirAll(filepath.Dir(results), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(results+".running", os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	lock := flock.New(file.Name())
	// An error means a file system without locks, as some clusters have.
	if free, err := lock.TryLock(); err == nil && !free {
		_ = file.Close()
		return nil, fmt.Errorf("another run is writing %s: give each run a file of its own", results)
	}
	j := &journal{file, lock, map[int]int{}}
	data, _ := os.ReadFile(file.Name()) // without it, rows merely keep their order
	for i, field := range strings.Fields(string(data)) {
		if line, err := strconv.Atoi(field); err == nil {
			j.begun[line] = i + 1
		}
	}
	return j, nil
}

// moveBegunLast moves the instances that an earlier run began to the end.
func (j *journal) moveBegunLast(list []Instance) {
	slices.SortStableFunc(list, func(a, b Instance) int { return j.begun[a.Line] - j.begun[b.Line] })
}

func (j *journal) begin(in Instance) { fmt.Fprintln(j.file, in.Line) }

// close removes the journal, which therefore outlives only a run that was killed.
func (j *journal) close() {
	_ = os.Remove(j.file.Name())
	_ = j.file.Close()
	_ = j.lock.Close()
}
