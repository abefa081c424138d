package datasets

import (
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// quoteSome lists the first few items and counts the rest.
func quoteSome(items []string) string {
	const most = 8
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, parse.Quote(item))
	}
	list := strings.Join(quoted, ", ")
	if len(items) > most {
		list += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return list
}

// were returns the verb that agrees with a count.
func were(n int) string {
	if n == 1 {
		return "was"
	}
	return "were"
}
