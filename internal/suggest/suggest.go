// Package suggest finds the name that a user most likely meant to type.
package suggest

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"
)

// Hint returns an ending for an error message, such as `; did you mean "iris"?`,
// or nothing if no candidate is near the name.
func Hint(name string, candidates []string) string {
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// Nearest returns the first of the candidates that are the fewest edits from
// name, ignoring case, spaces and punctuation. It allows one edit for every
// three letters. Failing that, it returns the first that begins with name.
func Nearest(name string, candidates []string) (nearest string, ok bool) {
	const longest = 100 // bounds the quadratic work
	typed := fold(name)
	if len(typed) == 0 || len(typed) > longest {
		return "", false
	}
	least := len(typed)/3 + 1
	for _, candidate := range candidates {
		known := fold(candidate)
		if gap := len(known) - len(typed); max(gap, -gap) < least {
			if d := edlib.OSADamerauLevenshteinDistance(string(typed), string(known)); d < least {
				nearest, least, ok = candidate, d, true
			}
		}
		if !ok && len(typed) >= 3 && strings.HasPrefix(string(known), string(typed)) {
			nearest, ok = candidate, true
		}
	}
	return nearest, ok
}

func fold(name string) (letters []rune) {
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			letters = append(letters, unicode.ToLower(r))
		}
	}
	return letters
}
