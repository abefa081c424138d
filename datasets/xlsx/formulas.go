package xlsx

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var (
	reference = regexp.MustCompile(`\$?\b[A-Z]{1,3}\$?[0-9]+\b`)
	operand   = regexp.MustCompile(reference.String() + "(:" + reference.String() + ")?") // a cell or a range
	harmless  = regexp.MustCompile(`"[^"]*"|\b(ABS|AND|AVERAGE|EXP|IF|LN|LOG10|MAX|MIN|NOT|OR|POWER|ROUND|SQRT|SUM)\(|\b(TRUE|FALSE)\b`)
	// What is left once each operand is a 0 and the harmless parts have gone.
	arithmetic = regexp.MustCompile(`^([0-9.]+([eE][-+]?[0-9]+)?|[-+*/^(),<>=% ])*$`)
)

// mayLackResult allows a formula to give empty text. Some writers save 0 as every
// result, and ask for the workbook to be calculated when it is opened.
func (w *worksheet) mayLackResult(kind excelize.CellType, raw string) bool {
	return raw == "" && (kind != excelize.CellTypeFormula || w.tags.unsaved) || raw == "0" && w.stale
}

// calculable reports whether the sheet is small and its formulas are all plain
// arithmetic, so that excelize's results are certain and its work is bounded.
func (w *worksheet) calculable() bool {
	if len(w.tags.content) > w.small().Most() {
		return false
	}
	columns, rows := w.tags.width, w.tags.row
	for i := range w.Rows {
		for j := range w.Rows[i].Cells {
			formula, err := w.file.GetCellFormula(w.key, position{&w.Rows[i], j + 1}.String())
			formula = harmless.ReplaceAllString(formula, " ")
			if err != nil || !arithmetic.MatchString(operand.ReplaceAllString(formula, "0")) {
				return false
			}
			for _, name := range reference.FindAllString(formula, -1) {
				column, row, err := excelize.CellNameToCoordinates(strings.ReplaceAll(name, "$", ""))
				if err != nil {
					return false
				}
				columns, rows = max(columns, column), max(rows, row)
			}
		}
	}
	return int64(rows)*int64(columns) <= int64(w.cells.Most()/10)
}

// calculate gives values to the formulas that were saved without them, as
// programs other than spreadsheets do.
func (w *worksheet) calculate() error {
	if len(w.pending) == 0 {
		return nil
	}
	refusal := func(at position) error {
		return fmt.Errorf("the formula in %s was saved without its result; open the workbook in a spreadsheet program and save it again", at)
	}
	if !w.calculable() {
		return refusal(w.pending[0])
	}
	for _, at := range w.pending {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		value, err := w.file.CalcCellValue(w.key, at.String(), excelize.Options{RawCellValue: true})
		switch v, notNumber := strconv.ParseFloat(value, 64); {
		case err != nil && strings.HasPrefix(err.Error(), "#"):
			w.fault(at, err.Error())
		case err != nil:
			return refusal(at)
		case notNumber != nil:
			at.set(value, false)
		default:
			if err := w.setNumber(at, v); err != nil {
				return damaged(err)
			}
		}
	}
	w.note("formulas that were saved without their results were calculated: %d", len(w.pending))
	return nil
}
