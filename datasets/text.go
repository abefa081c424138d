package datasets

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// The bytes that begin files of each kind.
const (
	gzipMagic   = "\x1f\x8b"
	zipMagic    = "PK\x03\x04" // xlsx and ods are zip archives
	xlsMagic    = "\xd0\xcf\x11\xe0"
	utf8Mark    = "\xef\xbb\xbf"
	utf16LEMark = "\xff\xfe"
	utf16BEMark = "\xfe\xff"
)

// text returns the input as UTF-8 with a line feed ending each line.
func (rd *reader) text(r io.Reader) (string, error) {
	data, err := readAll(r, rd.limits.Bytes)
	if err != nil {
		return "", err
	}
	if beginsWith(data, zipMagic, xlsMagic) {
		return "", errors.New("this is a spreadsheet or a zip archive, which cannot be read; save the table as CSV")
	}
	if data, err = rd.decode(data); err != nil {
		return "", err
	}
	// Systems differ in how they store an accented letter, and labels that look
	// alike must compare equal.
	text := string(norm.NFC.Bytes(data))
	text = strings.TrimSuffix(text, "\x1a") // the end-of-file mark of DOS
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	n := 0
	for line := range strings.SplitSeq(text, "\n") {
		if n++; len(line) > rd.limits.Line {
			return "", limitError(fmt.Sprintf("line %d", n), "bytes", rd.limits.Line, "line")
		}
	}
	return text, nil
}

// readAll returns the input, decompressed if it is gzipped.
func readAll(r io.Reader, limit int) ([]byte, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r, doing := io.Reader(buffered), "reading"
	if beginsWith(start, gzipMagic) {
		doing = "decompressing"
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("%s the data: %w", doing, err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, min(int64(limit), math.MaxInt64-1)+1))
	if err != nil {
		return nil, fmt.Errorf("%s the data: %w", doing, err)
	}
	if len(data) > limit {
		return nil, limitError("the data", "bytes", limit, "bytes")
	}
	return data, nil
}

// decode converts data to UTF-8. A byte-order mark outranks any other clue.
func (rd *reader) decode(data []byte) ([]byte, error) {
	unmarked := encoding.Nop
	var err error
	switch {
	case rd.encoding != "":
		if unmarked, err = htmlindex.Get(rd.encoding); err != nil {
			return nil, fmt.Errorf("--encoding %q is not known; try a name such as utf-8, utf-16le or windows-1250", rd.encoding)
		}
	case !utf8.Valid(data) && !beginsWith(data, utf8Mark, utf16LEMark, utf16BEMark):
		unmarked = charmap.Windows1252
		rd.note("the text is not UTF-8 and was read as Windows-1252; if names look wrong, give --encoding")
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("decoding the text: %w", err)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the data holds NUL bytes, so it is not CSV, TSV or ARFF text; " +
			"if it is UTF-16 with no byte-order mark, give --encoding utf-16le or utf-16be")
	}
	if !utf8.Valid(data) || rd.encoding != "" && bytes.ContainsRune(data, utf8.RuneError) {
		return nil, errors.New("the text is not valid in its stated encoding; name the right one with --encoding")
	}
	return data, nil
}

func beginsWith(data []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(data, []byte(prefix)) {
			return true
		}
	}
	return false
}
