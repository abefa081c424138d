package datasets

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/scan"
)

// The bytes that begin files of each kind.
const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"       // xlsx and ods are zip archives
	oleMagic  = "\xd0\xcf\x11\xe0" // xls, and xlsx with a password
)

const bufferSize = 64 << 10

// unpack returns the bytes of r, decompressed if they are gzipped.
func (rd *reader) unpack(r io.Reader) (*bufio.Reader, error) {
	data, err := buffer(rd.meter(r, "reading"))
	if err != nil || !beginsWith(data, gzipMagic) {
		return data, err
	}
	unzipped, err := gzip.NewReader(data)
	if err != nil {
		return nil, fmt.Errorf("decompressing the data: %w", err)
	}
	return buffer(rd.meter(unzipped, "decompressing"))
}

// buffer returns a reader that holds enough of r to tell its kind.
func buffer(r io.Reader) (*bufio.Reader, error) {
	data := bufio.NewReaderSize(r, bufferSize)
	if _, err := data.Peek(len("<!DOCTYPE")); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data, nil
}

func beginsWith(data *bufio.Reader, prefixes ...string) bool {
	start, _ := data.Peek(data.Buffered()) // what is buffered can always be had
	for _, prefix := range prefixes {
		if bytes.HasPrefix(start, []byte(prefix)) {
			return true
		}
	}
	return false
}

// A meter is a reader that fails once the context has ended or too many bytes
// have passed.
type meter struct {
	ctx           context.Context
	r             io.Reader
	doing         string
	passed, limit int64
	err           error
}

func (rd *reader) meter(r io.Reader, doing string) *meter {
	m := &meter{ctx: rd.ctx, r: r, doing: doing, limit: int64(rd.limits.Bytes)}
	rd.meters = append(rd.meters, m)
	return m
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err != nil {
		return 0, m.err
	}
	n, err = m.r.Read(p)
	m.passed += int64(n)
	switch {
	case m.ctx.Err() != nil:
		m.err = m.ctx.Err()
	case m.passed > m.limit:
		m.err = scan.LimitError("the data", "bytes", int(m.limit), "bytes")
	case err == nil || errors.Is(err, io.EOF):
		m.err = err
	default:
		m.err = fmt.Errorf("%s the data: %w", m.doing, err)
	}
	return n, m.err
}

// rereadable returns the input in a form that can be read more than once. What
// cannot seek is copied: to memory if it is small, else to a temporary file.
func (rd *reader) rereadable(r io.Reader) (_ *io.SectionReader, release func(), err error) {
	release = func() {}
	if s, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		start, err := s.Seek(0, io.SeekCurrent)
		if end, _ := s.Seek(0, io.SeekEnd); err == nil && end > start { // devices fail, or claim to be empty
			return io.NewSectionReader(s, start, end-start), release, nil
		}
	}
	const mostHeld = 16 << 20
	r = rd.meter(r, "reading")
	held, err := io.ReadAll(io.LimitReader(r, mostHeld))
	if err != nil || len(held) < mostHeld {
		return io.NewSectionReader(bytes.NewReader(held), 0, int64(len(held))), release, err
	}
	file, err := os.CreateTemp("", "fuzzygrad-*")
	if err != nil {
		return nil, release, fmt.Errorf("%w; a long stream needs a temporary file, so set TMPDIR or name a file", err)
	}
	_ = os.Remove(file.Name()) // where this is allowed, not even a crash leaves the file behind
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(held), r))
	return io.NewSectionReader(file, 0, size), func() { _, _ = file.Close(), os.Remove(file.Name()) }, err
}
