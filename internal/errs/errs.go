// Package errs puts errors into context, so that a message names a package
// once, at its start.
package errs

import (
	"fmt"
	"regexp"
)

var prefix = regexp.MustCompile(`(?m)^(datasets|distill|evaluate|explain|export|gradcheck|graph|layers|losses|models|optimizers|report): `)

// Text returns an error's message, with no package's name at the start of any line.
func Text(err error) string { return prefix.ReplaceAllString(err.Error(), "") }

// Wrap returns an error that wraps err, and reads as the formatted context, a
// colon and err's [Text]. It returns nil for nil.
func Wrap(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return &wrapper{fmt.Sprintf(format, args...), err}
}

type wrapper struct {
	context string
	err     error
}

func (w *wrapper) Error() string { return w.context + ": " + Text(w.err) }

func (w *wrapper) Unwrap() error { return w.err }
