// Package prose holds the pieces of text that the library and the commands share.
package prose

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Count returns "1 row", "2 rows" and the like.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// IsControl reports whether r could steer a terminal or reorder a line.
func IsControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

// Columns lays out rows of cells. Each letter of align is l or r, for a column
// flush left or right; any further columns are flush right.
func Columns(indent, align string, rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for j, cell := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			format := "%*s"
			if j < len(align) && align[j] == 'l' {
				format = "%-*s"
			}
			cells[j] = fmt.Sprintf(format, widths[j], cell)
		}
		text.WriteString(strings.TrimRight(indent+strings.Join(cells, "  "), " ") + "\n")
	}
	return text.String()
}

// Abridge lists the first few names, and counts the rest.
func Abridge(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
