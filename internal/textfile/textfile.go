// Package textfile turns the bytes of a text file into lines of UTF-8.
package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLong tells of a line above the limit given to [NewReader].
var ErrTooLong = bufio.ErrTooLong

// Encoding returns the encoding that has the name on the web. An empty name is UTF-8.
func Encoding(name string) (encoding.Encoding, error) {
	e, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is not known; try a name such as utf-8, utf-16le or windows-1252", name)
	}
	if e == unicode.UTF8 {
		return encoding.Nop, nil // its decoder would hide invalid bytes
	}
	return e, nil
}

// A Reader yields lines, which may end in LF, CRLF or CR.
type Reader struct {
	// Line is the number of the line last read, counting from 1.
	Line int

	scanner  *bufio.Scanner
	most     int
	decoded  bool // from another encoding, so U+FFFD stands for invalid bytes
	afterCR  bool
	searched int // bytes of the next line that hold no ending
}

// NewReader decodes r by its byte-order mark, else by the named [Encoding].
func NewReader(r io.Reader, name string, maxLineBytes int) (*Reader, error) {
	e, err := Encoding(name)
	if err != nil {
		return nil, err
	}
	data := bufio.NewReader(r)
	start, err := data.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	t := &Reader{
		scanner: bufio.NewScanner(transform.NewReader(data, unicode.BOMOverride(e.NewDecoder()))),
		most:    maxLineBytes,
		decoded: e != encoding.Nop || string(start) == "\xff\xfe" || string(start) == "\xfe\xff",
	}
	t.scanner.Buffer(nil, math.MaxInt)
	t.scanner.Split(t.split)
	return t, nil
}

// Next returns the next line without its ending, or io.EOF.
func (t *Reader) Next() (string, error) {
	t.Line++
	if !t.scanner.Scan() || t.scanner.Err() != nil {
		return "", cmp.Or(t.scanner.Err(), io.EOF)
	}
	line := strings.TrimSuffix(t.scanner.Text(), "\x1a") // the end-of-file mark of DOS
	switch {
	case strings.IndexByte(line, 0) >= 0:
		return "", fmt.Errorf("line %d holds NUL bytes, so this is not text; "+
			"if it is UTF-16 with no byte-order mark, give --encoding utf-16le or utf-16be", t.Line)
	case !utf8.ValidString(line):
		return "", fmt.Errorf("line %d is not valid UTF-8; name the file's encoding, such as --encoding windows-1252", t.Line)
	case t.decoded && strings.Contains(line, "\ufffd"):
		return "", fmt.Errorf("line %d is not valid in the stated encoding; name the right one, such as --encoding windows-1252", t.Line)
	}
	return line, nil
}

// split is bufio.ScanLines, except that a lone CR ends a line too.
func (t *Reader) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if t.afterCR && len(data) > 0 && data[0] == '\n' {
		advance, data = 1, data[1:]
	}
	end := bytes.IndexAny(data[t.searched:], "\r\n")
	if end >= 0 {
		end += t.searched
	} else {
		t.searched = len(data)
	}
	switch {
	case max(end, t.searched) > t.most:
		return 0, nil, ErrTooLong
	case end >= 0:
		t.afterCR, t.searched = data[end] == '\r', 0
		return advance + end + 1, data[:end], nil
	case atEOF && len(data) > 0:
		t.searched = 0
		return advance + len(data), data, nil
	}
	return 0, nil, nil
}
