package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
)

// save replaces a file with what write gives, unless either fails.
func save(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	err := atomicfile.Write(path, func(w io.Writer) error {
		_, err := content.WriteTo(w)
		return err
	})
	if err != nil {
		return fmt.Errorf("report: %w", err)
	}
	return nil
}

// send writes a finished page or figure.
func send(w io.Writer, content string) error {
	if w == nil {
		return errors.New("report: the writer is nil")
	}
	if _, err := io.WriteString(w, content); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	return nil
}
