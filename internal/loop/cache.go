package loop

import (
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/fuzzygrad/fuzzygrad/internal/simd"
)

// cache finds the code of a kernel for as long as a runner has it. It also keeps
// the newest alive, so that folds and refits compile once.
var cache struct {
	sync.Mutex
	byKey  map[string]weak.Pointer[code]
	newest [512]*code
	next   int
}

func codeFor(k *Kernel, backend simd.Backend, size int, guarded bool) (*code, error) {
	key := string(k.key(fmt.Append(nil, backend.Name, size, guarded, k.Flush)))
	cache.Lock()
	c := cache.byKey[key].Value()
	cache.Unlock()
	if c != nil {
		return c, nil
	}
	c, err := generate(k, backend, size, guarded)
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, forget, key)
	cache.Lock()
	defer cache.Unlock()
	if cache.byKey == nil {
		cache.byKey = map[string]weak.Pointer[code]{}
	}
	cache.byKey[key], cache.newest[cache.next] = weak.Make(c), c
	cache.next = (cache.next + 1) % len(cache.newest)
	return c, nil
}

func forget(key string) {
	cache.Lock()
	defer cache.Unlock()
	if cache.byKey[key].Value() == nil {
		delete(cache.byKey, key)
	}
}
