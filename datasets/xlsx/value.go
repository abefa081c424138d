package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// interpret replaces what is saved in a cell with the text that it stands for.
func (w *worksheet) interpret(at position) error {
	name, raw := at.String(), ""
	if at.column <= len(at.row.Cells) {
		raw = at.row.Cells[at.column-1]
	}
	kind, err := w.file.GetCellType(w.key, name)
	if err != nil {
		return err
	}
	if w.mayLackResult(kind, raw) {
		if formula, err := w.file.GetCellFormula(w.key, name); err != nil || formula != "" {
			w.pending = append(w.pending, at)
			return err
		}
	}
	switch {
	case raw == "" && kind == excelize.CellTypeSharedString:
		_, err = w.file.GetCellValue(w.key, name) // unlike the iterator, it reports a string that is absent
	case raw == "":
	case kind == excelize.CellTypeError:
		w.fault(at, raw)
	case kind == excelize.CellTypeBool:
		var truth bool
		truth, err = strconv.ParseBool(strings.TrimSpace(raw))
		at.set(boolText(truth), false)
	case kind == excelize.CellTypeDate:
		at.set(isoText(raw), false)
	case kind == excelize.CellTypeNumber, kind == excelize.CellTypeUnset:
		v, err := strconv.ParseFloat(strings.TrimSpace(raw), 64)
		if err != nil {
			return fmt.Errorf("%.20q is not a number", raw)
		}
		return w.setNumber(at, v)
	}
	return err
}

func boolText(truth bool) string { return strings.ToUpper(strconv.FormatBool(truth)) }

// setNumber writes a stored number as what its format says it is.
func (w *worksheet) setNumber(at position, v float64) error {
	style, err := w.file.GetCellStyle(w.key, at.String())
	switch f := w.format(style); {
	case f == truth:
		at.set(boolText(v != 0), false)
	case f == duration && math.Abs(v) <= lastDate:
		at.set(durationText(v), false)
	case f == date && 0 <= v && v <= lastDate:
		at.set(serialText(v, w.date1904), false)
	case v == math.Trunc(v) && math.Abs(v) < 1e21:
		at.set(strconv.FormatFloat(v, 'f', -1, 64), true)
	default:
		at.set(strconv.FormatFloat(v, 'g', -1, 64), true)
	}
	return err
}

// A format tells what a stored number stands for.
type format uint8

const (
	quantity format = iota
	date
	duration // or a time of day
	truth
)

func (b *book) format(style int) format {
	f, known := b.formats[style]
	if known {
		return f
	}
	switch s, err := b.file.GetStyle(style); {
	case err != nil: // a workbook need have no styles
	case s.CustomNumFmt != nil:
		f = customFormat(*s.CustomNumFmt)
	default:
		f = builtInFormat(s.NumFmt)
	}
	b.formats[style] = f
	return f
}

// builtInFormat knows the Western formats and the East Asian ones.
func builtInFormat(id int) format {
	switch {
	case 18 <= id && id <= 21, id == 32, id == 33, 45 <= id && id <= 47:
		return duration
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return date
	}
	return quantity
}

var (
	// elapsed matches hours, minutes or seconds that do not wrap round.
	elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// literal matches the parts of a number format that do not show the number.
	literal = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
)

func customFormat(code string) format {
	if code == `"TRUE";"TRUE";"FALSE"` { // as LibreOffice writes it
		return truth
	}
	code = literal.ReplaceAllString(elapsed.ReplaceAllString(strings.ToLower(code), "h"), "")
	switch {
	case strings.ContainsAny(code, "yd"):
		return date
	case strings.ContainsAny(code, "hs"):
		return duration
	case strings.Contains(code, "m"): // with no hours or seconds beside it, a month
		return date
	}
	return quantity
}
