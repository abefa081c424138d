package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/internal/console"
)

// say writes a line to standard error.
func (a *app) say(text string) {
	_, _ = fmt.Fprintln(a.stderr, "fuzzygrad:", console.Clean(text)) // there is nowhere to report a failure
}

// warn says each note, once. Notes on repeated rows count as one, though each split has its own share.
func (a *app) warn(notes []string) {
	const repeats = "also stand among the training rows"
	for _, note := range notes {
		topic := note
		if strings.Contains(note, repeats) {
			topic = repeats
		}
		if !slices.Contains(a.warned, topic) {
			a.warned = append(a.warned, topic)
			a.say("warning: " + note)
		}
	}
}

// An object is a result as --json prints it.
type object = map[string]any

// print writes a result to standard output, as text or as JSON.
func (a *app) print(text string, result object) error {
	if a.json {
		return json.NewEncoder(a.stdout).Encode(result)
	}
	_, err := io.WriteString(a.stdout, console.Clean(text))
	return err
}

// withFile adds to a result the file, if any, that was written.
func withFile(result object, path string) object {
	if path != "" {
		result["file"] = path
	}
	return result
}

// orEmpty returns a list that JSON writes as [] rather than null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// number returns v for JSON, where an undefined score is null.
func number(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

// line returns a labelled value, aligned with a model's summary.
func line(label string, value any) string { return fmt.Sprintf("%-18s %v\n", label, value) }

// some lists the first few names.
func some(names []string) string {
	const shown = 6
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}
