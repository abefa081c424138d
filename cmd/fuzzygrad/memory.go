package main

import (
	"runtime"
	"runtime/debug"
)

// bytesPerParameter is about what one takes in a model file.
const bytesPerParameter = 22

// spareMemory collects garbage often from now on, if a model is large. The heap
// would otherwise grow to twice what loading or wording it holds, which is gigabytes.
func spareMemory(parameters int64) {
	const large, percent = 1_000_000, 25
	if parameters >= large {
		debug.SetGCPercent(percent)
		runtime.GC()
	}
}
