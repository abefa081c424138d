package datasets

// decimalMark returns the mark with which to read column j. Most numbers make
// sense under one mark only. Those like 1,234 and 1.234 make sense under both,
// and follow their column, then the file, then the custom of the delimiter.
func (rd *reader) decimalMark(g *grid, j int) (rune, error) {
	if rd.decimal != 0 {
		return rd.decimal, nil
	}
	mark, doubtful := g.columnMark(j)
	if mark != 0 {
		return mark, nil
	}
	if doubtful < 0 {
		return '.', nil
	}
	if mark := g.fileMark(); mark != 0 {
		return mark, nil
	}
	cell := g.records[doubtful].cells[j]
	switch pointed := isPlain(cell, '.'); {
	case pointed && g.delimiter != ';':
		return '.', nil
	case g.delimiter == ',':
		rd.note("the commas in column %s, as in %s, were read as thousands separators; if they are decimal marks, give --decimal ,",
			quote(g.names[j]), quote(cell))
		return '.', nil
	}
	return 0, g.cellError(doubtful, j, "could have a decimal mark or a thousands separator; give --decimal . or --decimal ,")
}

// columnMark returns the mark that the cells of column j show. If they show
// none it returns 0 and the first row whose value depends on the mark, or -1.
func (g *grid) columnMark(j int) (mark rune, doubtful int) {
	const decisive = 5
	doubtful = -1
	lead := 0 // of the point over the comma
	for i, r := range g.records {
		cell := r.cells[j]
		if isPlain(cell, 0) {
			continue
		}
		withPoint, pointFits := parseNumber(cell, '.')
		withComma, commaFits := parseNumber(cell, ',')
		switch {
		case pointFits && !commaFits:
			lead++
		case commaFits && !pointFits:
			lead--
		case pointFits && withPoint != withComma && doubtful < 0:
			doubtful = i
		}
		switch {
		case lead > 0:
			mark = '.'
		case lead < 0:
			mark = ','
		}
		if max(lead, -lead) == decisive {
			break
		}
	}
	return mark, doubtful
}

// fileMark returns the mark on which the numeric columns agree, or 0.
func (g *grid) fileMark() rune {
	if g.shownMark == nil {
		shown := make(map[rune]bool)
		for j := range g.names {
			if mark, _ := g.columnMark(j); mark != 0 && g.isNumeric(j) {
				shown[mark] = true
			}
		}
		g.shownMark = new(rune)
		for mark := range shown {
			if len(shown) == 1 {
				*g.shownMark = mark
			}
		}
	}
	return *g.shownMark
}
