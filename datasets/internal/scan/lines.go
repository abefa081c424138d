package scan

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/internal/textfile"
)

// A line is a line of text without its ending.
type line struct {
	number int
	text   string
}

// A lineReader yields the lines of a text that are not empty.
type lineReader struct {
	text   *textfile.Reader
	limits Limits
	ahead  []line // lines that peek has read
}

func newLineReader(r io.Reader, encoding string, limits Limits) (*lineReader, error) {
	text, err := textfile.NewReader(r, encoding, limits.Line)
	return &lineReader{text: text, limits: limits}, err
}

// next returns the next line, or io.EOF.
func (l *lineReader) next() (first line, err error) {
	if len(l.ahead) == 0 {
		return l.read()
	}
	first, l.ahead = l.ahead[0], l.ahead[1:]
	return first, nil
}

// peek returns the first lines, which next will return too.
func (l *lineReader) peek() ([]line, error) {
	const most, mostBytes, least = 100, 4 << 20, 3
	for rows, size := 0, 0; rows < most && (size < mostBytes || len(l.ahead) < least); {
		next, err := l.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		l.ahead = append(l.ahead, next)
		if size += len(next.text); !isARFFComment(next.text) {
			rows++
		}
	}
	return l.ahead, nil
}

func (l *lineReader) read() (_ line, err error) {
	text := ""
	for text == "" && err == nil {
		text, err = l.text.Next()
	}
	if errors.Is(err, textfile.ErrTooLong) {
		err = LimitError(fmt.Sprintf("line %d", l.text.Line), "bytes", l.limits.Line, "line")
	}
	// Systems differ in how they store an accented letter, and labels that look
	// alike must compare equal.
	return line{l.text.Line, norm.NFC.String(text)}, err
}
