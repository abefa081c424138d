//go:build unix

package main

import (
	"math"
	"syscall"
	"time"
)

// cpuSeconds returns the processor time that the program has used, or NaN if that is not known.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return math.NaN()
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
