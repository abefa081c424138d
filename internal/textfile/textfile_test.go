package textfile_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/textfile"
)

// join returns the lines with a bar after each, and then any error.
func join(r io.Reader, encoding string) (text string) {
	lines, err := textfile.NewReader(r, encoding, 10)
	for err == nil {
		var line string
		if line, err = lines.Next(); err == nil {
			text += line + "|"
		}
	}
	if errors.Is(err, io.EOF) {
		return text
	}
	return err.Error()
}

func TestBytesBecomeLines(t *testing.T) {
	for name, c := range map[string]struct{ data, encoding, want string }{
		"endings":            {"a\nb\r\n\r\nc\rd\r\n", "", "a|b||c|d|"},
		"Polish":             {"\xa3\xf3d\x9f", "windows-1250", "Łódź|"},
		"Russian":            {"\xe4\xe0", "windows-1251", "да|"},
		"Japanese":           {"\x93\xfa\x96\x7b", "shift_jis", "日本|"},
		"a mark comes first": {"\ufeffé", "windows-1251", "é|"},
		"a written U+FFFD":   {"\ufffd", "utf-8", "\ufffd|"},
		"no guess":           {"a\r\n\xe9", "", "line 2 is not valid UTF-8; name the file's encoding, such as --encoding windows-1252"},
		"after a mark":       {"\ufeff\xe9", "", "line 1 is not valid UTF-8"},
		"broken UTF-16":      {"\xff\xfe\x00\xd8a\x00", "", "line 1 is not valid in the stated encoding"},
		"an unknown name":    {"a", "morse", `--encoding "morse" is not known`},
		"a long line":        {"a\n0123456789a\n", "", textfile.ErrTooLong.Error()},
	} {
		for _, r := range []io.Reader{strings.NewReader(c.data), iotest.OneByteReader(strings.NewReader(c.data))} {
			if got := join(r, c.encoding); strings.HasSuffix(c.want, "|") {
				assert.Equal(t, c.want, got, name)
			} else {
				assert.Contains(t, got, c.want, name)
			}
		}
	}
}
