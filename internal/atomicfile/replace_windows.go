package atomicfile

import (
	"cmp"
	"errors"
	"io"

	"github.com/natefinch/atomic"
)

// replace uses another library here, since renameio does not build for Windows.
// This one would ignore the umask elsewhere.
func replace(path string, write func(io.Writer) error) error {
	source := &writerTo{write: write}
	err := atomic.WriteFile(path, source)
	return cmp.Or(source.err, err) // the library keeps only an error's text
}

// A writerTo is a source for io.Copy, which prefers WriteTo to Read.
type writerTo struct {
	write func(io.Writer) error
	err   error
}

func (*writerTo) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (s *writerTo) WriteTo(w io.Writer) (int64, error) {
	s.err = s.write(w)
	return 0, s.err
}
