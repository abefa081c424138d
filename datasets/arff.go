package datasets

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// isARFF reports whether the first line that is not a comment opens an ARFF
// header.
func isARFF(first []line) bool {
	for _, l := range first {
		if text := trim(l.text); !isARFFComment(text) {
			keyword, _ := cutWord(text)
			return strings.EqualFold(keyword, "@relation") || strings.EqualFold(keyword, "@attribute")
		}
	}
	return false
}

func isARFFComment(line string) bool { return line == "" || line[0] == '%' }

// arffGrid reads the header of Weka's attribute-relation format.
func (rd *reader) arffGrid(lines *lineReader) (*grid, error) {
	p := &arffParser{grid: grid{delimiter: ','}, lines: lines, limits: rd.limits}
	for !p.inData {
		l, err := p.nextLine()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the ARFF header is not followed by a @data line")
		} else if err != nil {
			return nil, err
		}
		if err := p.declare(l.text); err != nil {
			return nil, fmt.Errorf("line %d: %w", l.number, err)
		}
	}
	p.next = p.nextRow
	return &p.grid, nil
}

type arffParser struct {
	grid
	lines   *lineReader
	limits  Limits
	inData  bool
	allowed []map[string]int // the declared values of each nominal attribute
	zeros   []string         // what a sparse row means by leaving a value out
	cells   []string
	levels  int // declared so far
}

// nextLine returns the next line that is not a comment.
func (p *arffParser) nextLine() (line, error) {
	for {
		l, err := p.lines.next()
		if l.text = trim(l.text); err != nil || !isARFFComment(l.text) {
			return l, err
		}
	}
}

func (p *arffParser) nextRow() (record, error) {
	l, err := p.nextLine()
	if err != nil {
		return record{}, err
	}
	if err := p.splitRow(l.text); err != nil {
		return record{}, fmt.Errorf("line %d: %w", l.number, err)
	}
	return record{line: l.number, cells: p.cells}, nil
}

// declare reads one line of the header.
func (p *arffParser) declare(line string) error {
	keyword, rest := cutWord(line)
	switch strings.ToLower(keyword) {
	case "@relation":
	case "@attribute":
		return p.addAttribute(rest)
	case "@data":
		if len(p.names) == 0 {
			return errors.New("no @attribute comes before @data")
		}
		p.inData = true
	default:
		return fmt.Errorf("%s is not @relation, @attribute or @data", quote(keyword))
	}
	return nil
}

func (p *arffParser) addAttribute(declaration string) error {
	name, kind, err := cutValue(declaration, " \t{")
	if err != nil {
		return err
	}
	if name == "" {
		return errors.New("an attribute has no name")
	}
	field, zero := Field{Name: name}, "0"
	if list, ok := strings.CutPrefix(kind, "{"); ok {
		if field.Levels, kind, err = p.splitValues(list, separators(list)); err != nil {
			return err
		}
		if !strings.HasPrefix(kind, "}") {
			return fmt.Errorf("the values of attribute %s have no closing brace", quote(name))
		}
		// A declared value takes about as much memory as ten cells.
		if p.levels += len(field.Levels); p.levels > max(p.limits.Cells/10, p.limits.Categories) {
			return limitError("the header, at ten cells for a declared value,", "cells", p.limits.Cells, "cells")
		}
		zero = field.Levels[0]
	} else {
		kind, _ = cutWord(kind)
		switch strings.ToLower(kind) {
		case "numeric", "real", "integer":
		case "string":
			field.Levels, zero = []string{}, ""
		case "date":
			field.Unit, zero = Date, ""
		default:
			return fmt.Errorf("attribute %s has the type %s, which cannot be read", quote(name), quote(kind))
		}
	}
	var allowed map[string]int
	if len(field.Levels) > 0 {
		allowed = indexOf(field.Levels)
	}
	p.names = append(p.names, name)
	p.declared = append(p.declared, field)
	p.allowed = append(p.allowed, allowed)
	p.zeros = append(p.zeros, zero)
	return p.limits.checkShape(1, len(p.names))
}

func (p *arffParser) splitRow(line string) error {
	split := p.splitDense
	if line[0] == '{' {
		split = p.splitSparse
	}
	cells, rest, err := split(line)
	switch {
	case err != nil:
		return err
	case !isARFFComment(rest):
		return fmt.Errorf("%s follows the last value (row weights cannot be read)", quote(rest))
	case len(cells) != len(p.names):
		return fmt.Errorf("the row has %s, but the header declares %d", prose.Count(len(cells), "value"), len(p.names))
	}
	for j, cell := range cells {
		if _, ok := p.allowed[j][cell]; !ok && cell != "" && p.allowed[j] != nil {
			return fmt.Errorf("%s is not among the values declared for column %s", quote(cell), quote(p.names[j]))
		}
	}
	p.cells = cells
	return nil
}

// splitSparse expands a row such as {0 -1, 4 0.5}.
func (p *arffParser) splitSparse(line string) (cells []string, rest string, err error) {
	p.cells = append(p.cells[:0], p.zeros...)
	cells, rest = p.cells, trim(line[1:])
	stops := separators(line)
	for previous := -1; !strings.HasPrefix(rest, "}"); {
		if rest == "" {
			return nil, "", errors.New("the sparse row has no closing brace")
		}
		var index string
		index, rest = cutWord(rest)
		j, err := strconv.Atoi(index)
		if err != nil || j <= previous || j >= len(cells) {
			return nil, "", fmt.Errorf("the sparse row has the index %s, but indices must rise from 0 to at most %d",
				quote(index), len(cells)-1)
		}
		if cells[j], rest, err = cutValue(rest, stops); err != nil {
			return nil, "", err
		}
		previous, rest = j, trim(strings.TrimPrefix(rest, ","))
	}
	return cells, trim(rest[1:]), nil
}

// Weka parts values at spaces too, but people leave values with spaces unquoted.
const (
	wekaSeparators  = ",\t} "
	commaSeparators = ",\t}"
)

func separators(list string) string {
	if before, _, _ := strings.Cut(list, "}"); strings.Contains(before, ",") {
		return commaSeparators
	}
	return wekaSeparators
}

// splitDense splits a row as Weka does, unless that gives too many values.
func (p *arffParser) splitDense(line string) (cells []string, rest string, err error) {
	if cells, rest, err = p.splitValues(line, wekaSeparators); err != nil || len(cells) > len(p.names) {
		return p.splitValues(line, commaSeparators)
	}
	return cells, rest, nil
}

// splitValues splits values at the stops, up to a closing brace, a comment or the
// end of the line.
func (p *arffParser) splitValues(s, stops string) (values []string, rest string, err error) {
	for values = p.cells[:0]; ; {
		if err := p.limits.checkShape(1, len(values)+1); err != nil {
			return nil, "", err
		}
		var value string
		if value, s, err = cutValue(s, stops); err != nil {
			return nil, "", err
		}
		values = append(values, value)
		if isARFFComment(s) || s[0] == '}' {
			return values, s, nil
		}
		if s = strings.TrimPrefix(s, ","); len(values) == len(p.names) && p.inData && isARFFComment(strings.TrimLeft(s, ", \t")) {
			return values, "", nil // commas after the last value
		}
	}
}

// cutValue returns the value at the start of s, which is either quoted or ends
// at a comment or one of the stops. A missing value is returned as empty.
func cutValue(s, stops string) (value, rest string, err error) {
	s = trim(s)
	if s != "" && (s[0] == '\'' || s[0] == '"') {
		return cutQuoted(s)
	}
	end := 0
	for end < len(s) && strings.IndexByte(stops, s[end]) < 0 && (s[end] != '%' || end > 0 && s[end-1] != ' ') {
		end++
	}
	if value = trim(s[:end]); value == "?" {
		value = ""
	}
	return value, trim(s[end:]), nil
}

func cutQuoted(s string) (value, rest string, err error) {
	if value, rest, closed := strings.Cut(s[1:], s[:1]); closed && !strings.Contains(value, `\`) {
		return trim(value), trim(rest), nil
	}
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		c := s[i]
		if c == s[0] {
			return unwrap(b.String()), trim(s[i+1:]), nil
		}
		if c == '\\' && i+1 < len(s) {
			i++
			c = s[i]
			if k := strings.IndexByte("nrt", c); k >= 0 {
				c = "\n\r\t"[k]
			}
		}
		b.WriteByte(c)
	}
	return "", "", errors.New("a quotation mark is unclosed")
}

// cutWord splits s at its first space or tab.
func cutWord(s string) (word, rest string) {
	if i := strings.IndexAny(s, " \t"); i >= 0 {
		return s[:i], trim(s[i:])
	}
	return s, ""
}
