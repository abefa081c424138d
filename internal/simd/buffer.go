package simd

import (
	"encoding/binary"
	"slices"
)

// A buffer collects code. It doubles, since append grows a long slice by only a quarter.
type buffer struct{ code []byte }

// put appends the n lowest bytes of word, lowest first.
func (b *buffer) put(word uint64, n int) {
	at := len(b.code)
	if cap(b.code)-at < 8 {
		b.code = slices.Grow(b.code, at+256)
	}
	binary.LittleEndian.PutUint64(b.code[at:at+8], word)
	b.code = b.code[:at+n]
}
