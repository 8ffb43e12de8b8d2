package resource

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const (
	// arena is the step by which Go's runtime maps addresses.
	arena = 64 << 20
	// cStack is what the C library usually maps for each thread.
	cStack = 8 << 20
)

func readCaps() caps {
	root := os.DirFS("/")
	c := caps{resident: groupLimit(root), mapped: math.MaxInt64}
	var machine syscall.Sysinfo_t
	if syscall.Sysinfo(&machine) == nil {
		c.resident = min(c.resident, int64(machine.Totalram)*int64(machine.Unit))
	}
	// The fields are those of /proc/self/statm that count against each limit.
	for resource, field := range map[int]int{syscall.RLIMIT_AS: 0, syscall.RLIMIT_DATA: 5} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt64 {
			continue
		}
		pages, _ := readNumber(root, "proc/self/statm", field)
		mapped, _ := memoryUsage()
		left := int64(limit.Cur) - pages*int64(os.Getpagesize())
		if runtime.NumCgoCall() > 0 { // the C library is linked
			left -= int64(runtime.GOMAXPROCS(0)+2) * cStack
		}
		// The first arena is mapped already, and the last that seems to fit may not.
		c.mapped = min(c.mapped, max(mapped+left-arena, arena))
	}
	return c
}

// groupLimit returns the least limit of the process's control groups, of either version, and their parents.
func groupLimit(root fs.FS) int64 {
	least := int64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file, limits := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		for group = path.Join("/", group); limits; group, limits = path.Dir(group), group != "/" {
			if limit, ok := readNumber(root, path.Join("sys/fs/cgroup", controller, group, file), 0); ok {
				least = min(least, limit)
			}
		}
	}
	return least
}

// readNumber reads one field of a file of numbers.
func readNumber(root fs.FS, name string, field int) (int64, bool) {
	text, _ := fs.ReadFile(root, name)
	if fields := strings.Fields(string(text)); field < len(fields) {
		n, err := strconv.ParseInt(fields[field], 10, 64)
		return n, err == nil
	}
	return 0, false
}
