package datasets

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
