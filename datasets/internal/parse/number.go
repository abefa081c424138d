package parse

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// AnyNumber reads a cell with a decimal point or, failing that, a comma.
func AnyNumber(cell string) (float64, bool) {
	if v, ok := Number(cell, '.'); ok {
		return v, true
	}
	return Number(cell, ',')
}

// IsNumber reports whether a cell is a number under either mark, with or without symbols.
func IsNumber(cell string) bool {
	bare, _ := StripSymbols(cell)
	_, ok := AnyNumber(bare)
	return ok
}

// IsWord reports whether a cell holds something other than a number.
func IsWord(cell string) bool { return !IsNumber(cell) && !IsMissingNumber(cell) }

// Number reads a decimal number with the given decimal mark and optional
// thousands separators. Infinities are numbers here, so that they are reported
// as what they are rather than taken for categories.
func Number(cell string, mark rune) (float64, bool) {
	if !isPlain(cell, mark) {
		cell = strings.ReplaceAll(cell, "\u2212", "-") // the typographic minus
		unsigned := strings.TrimLeft(cell, "+-")
		if strings.EqualFold(unsigned, "inf") || strings.EqualFold(unsigned, "infinity") || unsigned == "∞" {
			return math.Inf(1), true
		}
		if unsigned == "" || !IsDigit(unsigned[0]) && rune(unsigned[0]) != mark {
			return 0, false
		}
		cell = cell[:len(cell)-len(unsigned)] + ungroup(unsigned, mark)
		if !isPlain(cell, mark) {
			return 0, false
		}
	}
	if mark == ',' {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(cell, 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

// isPlain keeps from strconv the forms that only Go would call numbers, such
// as 0x1p4.
func isPlain(cell string, mark rune) bool {
	for i := range len(cell) {
		if b := cell[i]; !IsDigit(b) && rune(b) != mark && b != '-' && b != '+' && b != 'e' && b != 'E' {
			return false
		}
	}
	return cell != ""
}

// ungroup removes the thousands separators from an unsigned number. It returns
// s unchanged unless they are all alike and properly placed: in threes, or in
// the Indian manner with twos before the last three.
func ungroup(s string, mark rune) string {
	whole, _, _ := strings.Cut(s, string(mark))
	separator, _ := utf8.DecodeRuneInString(strings.TrimLeft(whole, "0123456789"))
	if !strings.ContainsRune(",.'’ \u00a0\u2009\u202f", separator) {
		return s
	}
	groups := strings.Split(whole, string(separator))
	first, last := groups[0], groups[len(groups)-1]
	if first == "" || first[0] == '0' || len(first) > 3 || len(last) != 3 {
		return s
	}
	for _, group := range groups[1:] {
		if len(group) != 3 && (len(group) != 2 || separator != ',') || !IsDigits(group) {
			return s
		}
	}
	return strings.Join(groups, "") + s[len(whole):]
}

// IsDigits reports whether s has nothing but the digits 0 to 9.
func IsDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// IsDigit reports whether b is one of 0 to 9.
func IsDigit(b byte) bool { return '0' <= b && b <= '9' }
