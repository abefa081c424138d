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

// A replay gives an input more than once. What cannot seek is copied as it is
// first read: to memory while it is small, then to a temporary file.
type replay struct {
	first io.Reader
	size  int64 // 0 if unknown

	seeker io.ReadSeeker
	start  int64
	held   bytes.Buffer
	spill  *os.File
}

func newReplay(r io.Reader) *replay {
	if s, ok := r.(io.ReadSeeker); ok {
		start, err := s.Seek(0, io.SeekCurrent)
		end, _ := s.Seek(0, io.SeekEnd) // devices fail, or claim to be empty
		if _, back := s.Seek(start, io.SeekStart); err == nil && back == nil && end > start {
			return &replay{first: r, size: end - start, seeker: s, start: start}
		}
	}
	p := new(replay)
	p.first = io.TeeReader(r, p)
	return p
}

func (p *replay) Write(data []byte) (n int, err error) {
	const mostHeld = 16 << 20
	if p.spill == nil && p.held.Len() < mostHeld {
		return p.held.Write(data)
	}
	if p.spill == nil {
		if p.spill, err = os.CreateTemp("", "fuzzygrad-*"); err != nil {
			return 0, fmt.Errorf("%w; a long stream needs a temporary file, so set TMPDIR or name a file", err)
		}
		_ = os.Remove(p.spill.Name()) // where this is allowed, not even a crash leaves the file behind
		p.seeker = p.spill
	}
	return p.spill.Write(data)
}

// again returns the input from its start. It must have been read to its end.
func (p *replay) again() (io.Reader, error) {
	held := bytes.NewReader(p.held.Bytes())
	if p.seeker == nil {
		return held, nil
	}
	_, err := p.seeker.Seek(p.start, io.SeekStart)
	return io.MultiReader(held, p.seeker), err
}

func (p *replay) close() {
	if p.spill != nil {
		_, _ = p.spill.Close(), os.Remove(p.spill.Name()) // it is only a copy
	}
}
