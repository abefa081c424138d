package datasets

import (
	"fmt"
	"strconv"
	"strings"
)

// quote makes a user's text short and safe enough to print in a message.
func quote(s string) string {
	const most = 60
	if runes := []rune(s); len(runes) > most {
		s = string(runes[:most]) + "…"
	}
	return strconv.Quote(s)
}

// quoteSome lists the first few items and counts the rest.
func quoteSome(items []string) string {
	const most = 8
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, quote(item))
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
