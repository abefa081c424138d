//go:build !unix

package main

import "math"

func cpuSeconds() float64 { return math.NaN() }
