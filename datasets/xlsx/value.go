package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// interpret replaces saved values with the text that they stand for. The stream tells
// no types, so the sheet is read again as displayed, with its text hidden and its
// formats named. That spoils content and the parser for other use.
func (b *book) interpret(s *sheet.Sheet, content []byte) error {
	hideText(b.parser, content)
	if err := b.nameFormats(); err != nil {
		return err
	}
	faults, first := 0, ""
	err := b.eachRow(content, false, func(shown sheet.Row, _ bool) bool {
		i, found := findRow(s, shown.Number)
		for j := 0; found && j < min(len(shown.Cells), len(s.Rows[i].Cells)); j++ {
			switch cell := &s.Rows[i].Cells[j]; {
			case shown.Cells[j] == "", *cell == "#N/A": // text, or missing on purpose
			case strings.HasPrefix(*cell, "#"):
				if faults++; faults == 1 {
					name, _ := excelize.CoordinatesToCellName(j+1, shown.Number)
					first = fmt.Sprintf("%.20q in %s", *cell, name)
				}
				*cell = "#N/A"
			default:
				*cell, s.Rows[i].Stored[j] = b.value(*cell, strings.TrimPrefix(shown.Cells[j], "-"))
			}
		}
		return true
	})
	if faults > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("cells that show an error count as missing: %d, the first being %s", faults, first))
	}
	return err
}

// hideText makes all text a shared string that is absent. Otherwise the text 1.234,
// which may mean 1234, would look like the number.
func hideText(parser *excelize.File, content []byte) {
	parser.SharedStrings.SI = nil
	for _, kind := range []string{`t="str"`, `t="inlineStr"`} {
		shared := fmt.Sprintf("%-*s", len(kind), `t="s"`) // of the same length, to spare a copy of the sheet
		for before := range bytes.SplitAfterSeq(content, []byte(kind)) {
			if bytes.HasSuffix(before, []byte(kind)) {
				copy(before[len(before)-len(kind):], shared)
			}
		}
	}
}

// value returns the text for a cell that is not text, and whether it is a quantity.
func (b *book) value(saved, shown string) (string, bool) {
	switch v, err := strconv.ParseFloat(strings.TrimSpace(saved), 64); {
	case err != nil:
		return isoText(saved), false
	case shown == truth, shown == "TRUE", shown == "FALSE":
		return strings.ToUpper(strconv.FormatBool(v != 0)), false
	case shown == duration && math.Abs(v) <= lastDate:
		return durationText(v), false
	case shown == date && 0 <= v && v <= lastDate:
		return serialText(v, b.Calendar.Date1904), false
	case v == math.Trunc(v) && math.Abs(v) < 1e21:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	default:
		return strconv.FormatFloat(v, 'g', -1, 64), true
	}
}
