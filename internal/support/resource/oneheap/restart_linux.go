package oneheap

import (
	"runtime"
	"syscall"
)

func init() {
	var limit syscall.Rlimit
	limited := syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && limit.Cur < 1<<62
	if _, set := syscall.Getenv("MALLOC_ARENA_MAX"); set || !limited || runtime.NumCgoCall() == 0 {
		return
	}
	program := make([]byte, syscall.PathMax)
	length, err := syscall.Readlink("/proc/self/exe", program)
	if args := arguments(); err == nil && args != nil {
		// If this fails, the program goes on as it is.
		_ = syscall.Exec(string(program[:length]), args, append(syscall.Environ(), "MALLOC_ARENA_MAX=1"))
	}
}

// arguments returns os.Args, or nil.
func arguments() (args []string) {
	file, err := syscall.Open("/proc/self/cmdline", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = syscall.Close(file) }()
	var arg []byte
	for chunk := make([]byte, 4096); ; {
		n, err := syscall.Read(file, chunk)
		if err != nil {
			return nil
		} else if n == 0 {
			return args
		}
		for _, c := range chunk[:n] {
			if c != 0 {
				arg = append(arg, c)
			} else {
				args, arg = append(args, string(arg)), nil
			}
		}
	}
}
