package datasets

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	fullwidth "golang.org/x/text/width"
)

// stripSymbols removes what a spreadsheet's number format adds to a number: a
// currency or percent sign, which is returned, brackets or a final minus for a
// negative value, and full-width digits.
func stripSymbols(cell string) (bare string, symbol rune) {
	if !strings.ContainsFunc(cell, unicode.IsDigit) || strings.ContainsFunc(cell, unicode.IsLetter) {
		return cell, 0
	}
	bare = fullwidth.Fold.String(cell)
	isSymbol := func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }
	if i := strings.IndexFunc(bare, isSymbol); i >= 0 {
		symbol = []rune(bare[i:])[0]
		before, after, _ := strings.Cut(bare, string(symbol))
		if strings.ContainsFunc(before, unicode.IsDigit) && strings.ContainsFunc(after, unicode.IsDigit) {
			return cell, 0
		}
		bare = trim(before) + trim(after)
	}
	if inner, ok := strings.CutSuffix(bare, ")"); ok && inner[0] == '(' {
		bare = "-" + trim(inner[1:])
	} else if inner, ok := strings.CutSuffix(bare, "-"); ok {
		bare = "-" + inner
	}
	return bare, symbol
}

// parseFormatted reads a number that may have symbols.
func parseFormatted(cell string, mark rune) (float64, bool) {
	bare, symbol := stripSymbols(cell)
	v, ok := parseNumber(bare, mark)
	if symbol == '%' && !math.IsInf(v, 0) {
		// Dividing by 100 can be off in the last digit.
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', -1, 64)+"e-2", 64)
	}
	return v, ok
}

// symbols holds what a column's numbers have been shown with.
type symbols struct {
	symbol    rune
	begun     bool   // some number has been read
	formatted string // the first that was not bare
}

// admit reports whether the next number's symbol suits those above it. A currency
// sign is often on the first row alone, but 5 among percentages could be 5% or 500%.
func (s *symbols) admit(symbol rune) bool {
	if s.symbol == 0 && (symbol != '%' || !s.begun) {
		s.symbol = symbol
	}
	s.begun = true
	return symbol == s.symbol || symbol == 0 && s.symbol != '%'
}

// noteSymbols tells which columns had any.
func (rd *reader) noteSymbols(numbers []*column) {
	var names, examples []string
	for _, c := range numbers {
		if c.formatted != "" {
			names, examples = append(names, c.Name), append(examples, c.formatted)
		}
	}
	rd.noteColumns(names, "read as numbers, from cells such as "+quoteSome(examples)+" (a percentage is hundredths, and brackets mean minus)")
}
