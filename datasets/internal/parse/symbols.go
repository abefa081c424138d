package parse

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	fullwidth "golang.org/x/text/width"
)

// StripSymbols removes what a spreadsheet's number format adds to a number: a
// currency or percent sign, which is returned, brackets or a final minus for a
// negative value, and full-width digits.
func StripSymbols(cell string) (bare string, symbol rune) {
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
		bare = Trim(before) + Trim(after)
	}
	if inner, ok := strings.CutSuffix(bare, ")"); ok && inner[0] == '(' {
		bare = "-" + Trim(inner[1:])
	} else if inner, ok := strings.CutSuffix(bare, "-"); ok {
		bare = "-" + inner
	}
	return bare, symbol
}

// Formatted reads a number that may have symbols.
func Formatted(cell string, mark rune) (float64, bool) {
	bare, symbol := StripSymbols(cell)
	v, ok := Number(bare, mark)
	if symbol == '%' && !math.IsInf(v, 0) {
		// Dividing by 100 can be off in the last digit.
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', -1, 64)+"e-2", 64)
	}
	return v, ok
}
