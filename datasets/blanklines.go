package datasets

import (
	"fmt"
	"strconv"
	"strings"
)

// blankLines finds the blank lines between records, which put the rows of a table out
// of step with those of its file.
type blankLines struct {
	due   int      // the line after the last record
	first []string // the numbers of the first few
	count int
}

// watch looks at the records already read, and returns the rest, to be looked at as they pass.
func (b *blankLines) watch(read []record, rest records) records {
	b.due = read[0].line
	for _, r := range read {
		b.pass(r)
	}
	return func() (record, error) {
		r, err := rest()
		if err == nil {
			b.pass(r)
		}
		return r, err
	}
}

func (b *blankLines) pass(r record) {
	const shown = 8
	for line := b.due; line < r.line && len(b.first) < shown; line++ {
		b.first = append(b.first, strconv.Itoa(line))
	}
	b.count += max(r.line-b.due, 0)
	b.due = r.line + r.extra + 1
}

func (b *blankLines) note() string {
	lines := "line " + b.first[0]
	if b.count > 1 {
		lines = "lines " + strings.Join(b.first, ", ")
	}
	if more := b.count - len(b.first); more > 0 {
		lines += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("%s %s blank and skipped, so later results do not line up with the file's rows", lines, were(b.count))
}
