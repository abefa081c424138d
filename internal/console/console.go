// Package console holds what the commands need to write to a terminal.
package console

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Clean removes control codes other than line ends and tabs, so that text from
// a data file cannot steer the terminal.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && prose.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// Table lays out rows of cells in columns: the first flush left, the others flush right.
func Table(rows [][]string) string { return prose.Columns("", "l", rows) }
