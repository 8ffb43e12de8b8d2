// Command trees times UINT Lab on a classifier's first samples, on one thread, for compare.py.
// It prints a line for each: the verdict of a perturbation or the bracket of the radius, and the processor time in seconds.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"syscall"
	"time"

	"github.com/uintlab/uintlab/uint"
)

func main() {
	epsilon := flag.Float64("epsilon", 0, "the perturbation; 0 asks for the radius")
	samples := flag.Int("samples", 20, "how many samples")
	limit := flag.Duration("limit", 10*time.Second, "the limit on the processor time of each")
	margin := flag.Bool("margin", false, "also bound the margin, as Verify does by default")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: trees [flags] MODEL DATA")
	}
	runtime.GOMAXPROCS(1)
	m := uint.Must(uint.Must(uint.Load(flag.Arg(0))).WithData(flag.Arg(1)))
	for k := range *samples {
		var answer any
		start := processorTime()
		ctx, cancel := until(start + *limit)
		options := uint.Options(uint.Threads(1), uint.Context(ctx), uint.TimeLimit(time.Hour))
		switch {
		case *epsilon == 0:
			answer = "unknown"
			if r := uint.Must(uint.Radius(m, m.Sample(k), options)); ctx.Err() == nil {
				answer = fmt.Sprint(r.Epsilon.Lower, ",", r.Epsilon.Upper)
			}
		case *margin:
			answer = uint.Must(uint.Verify(m, uint.Perturbation(m.Sample(k), *epsilon), options)).Verdict
		default:
			answer = uint.Must(uint.Verify(m, uint.Perturbation(m.Sample(k), *epsilon), options, uint.NoMargin())).Verdict
		}
		fmt.Println(answer, (processorTime() - start).Seconds())
		cancel()
	}
}

// until returns a context that ends at a processor time, so that a busy machine settles as much as an idle one.
func until(deadline time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for ctx.Err() == nil && processorTime() < deadline {
			time.Sleep(20 * time.Millisecond)
		}
		cancel()
	}()
	return ctx, cancel
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
