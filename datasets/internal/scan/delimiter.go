package scan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// announcement returns the delimiter that a line such as Excel's "sep=;" names, or 0.
func announcement(text string) rune {
	named, ok := strings.CutPrefix(strings.Trim(text, `"`), "sep=")
	if !ok || utf8.RuneCountInString(named) != 1 {
		return 0
	}
	delimiter, _ := utf8.DecodeRuneInString(named)
	return delimiter
}

// width estimates the number of cells in a line without splitting it.
func width(line string, delimiter rune) int {
	n, quoted, previous := 1, false, delimiter
	for _, r := range line {
		switch {
		case r == '"' && (quoted || previous == delimiter || previous == '"'):
			quoted = !quoted
		case r == delimiter && !quoted && (r != ' ' || previous != ' '):
			n++
		}
		previous = r
	}
	return n
}

// guessDelimiter returns the candidate that splits the most lines into equally
// many cells. The comma loses ties, since it may be a decimal mark.
func guessDelimiter(first []line) rune {
	var lines []string
	for _, l := range first[:min(len(first), 100)] {
		if text := strings.Trim(l.text, " "); text != "" {
			lines = append(lines, text)
		}
	}
	best, most := ',', 0
	for _, candidate := range "\t;|," {
		if n := evenLines(lines, candidate); n > most {
			best, most = candidate, n
		}
	}
	// Spaces are common inside cells, so they count only in a file with numbers.
	if 2*most < len(lines) && 2*evenLines(lines, ' ') > len(lines) && slices.ContainsFunc(lines, hasNumber) {
		return ' '
	}
	return best
}

// evenLines returns the size of the largest group of lines that the delimiter
// splits into the same number of cells.
func evenLines(lines []string, delimiter rune) int {
	withWidth, most := make(map[int]int), 0
	for _, line := range lines {
		if w := width(line, delimiter); w > 1 {
			withWidth[w]++
			most = max(most, withWidth[w])
		}
	}
	return most
}

func hasNumber(text string) bool { return slices.ContainsFunc(strings.Fields(text), parse.IsNumber) }
