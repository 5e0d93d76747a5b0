// One goroutine is busy, and perhaps many threads are asleep in a system call, while the main one
// collects. Go stops the world twice for each collection, and its figures are those of one stop.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"syscall"
	"time"
)

var started atomic.Int64
var stop atomic.Bool

func histogram(name string) *metrics.Float64Histogram {
	samples := []metrics.Sample{{Name: "/sched/pauses/" + name + "/gc:seconds"}}
	metrics.Read(samples)
	return samples[0].Value.Float64Histogram()
}

// The lower edge of the bucket that holds the median of what has been added, in nanoseconds.
func median(before, after *metrics.Float64Histogram) float64 {
	var total, seen uint64
	for i, count := range after.Counts {
		total += count - before.Counts[i]
	}
	i := 0
	for ; 2*seen < total; i++ {
		seen += after.Counts[i] - before.Counts[i]
	}
	return after.Buckets[i-1] * 1e9
}

func measure(label string, threads int64) {
	for started.Load() < threads {
		time.Sleep(time.Millisecond)
	}
	waits, pauses := histogram("stopping"), histogram("total")
	for range 100 {
		runtime.GC()
	}
	fmt.Fprintf(os.Stderr, "%s wait: %.0f\n", label, median(waits, histogram("stopping")))
	fmt.Fprintf(os.Stderr, "%s pause: %.0f\n", label, median(pauses, histogram("total")))
}

func main() {
	go func() {
		started.Add(1)
		for !stop.Load() {
		}
	}()
	measure("busy", 1)
	for range 63 {
		go func() {
			started.Add(1)
			for {
				syscall.Pause()
			}
		}()
	}
	measure("crowded", 64)
	fmt.Println(started.Load())
}
