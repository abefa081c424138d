package scan

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// isARFF reports whether the first line that is not a comment opens an ARFF
// header.
func isARFF(first []line) bool {
	for _, l := range first {
		if text := parse.Trim(l.text); !isARFFComment(text) {
			keyword, _ := cutWord(text)
			return strings.EqualFold(keyword, "@relation") || strings.EqualFold(keyword, "@attribute")
		}
	}
	return false
}

func isARFFComment(line string) bool { return line == "" || line[0] == '%' }

// openARFF reads the header of Weka's attribute-relation format.
func openARFF(lines *lineReader) (*Text, error) {
	p := &arffParser{lines: lines, limits: lines.limits}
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
	return &Text{Delimiter: ',', Attributes: p.attributes, Next: p.nextRow}, nil
}

type arffParser struct {
	attributes []Attribute
	lines      *lineReader
	limits     Limits
	inData     bool
	allowed    [][]string // the declared values of each attribute, sorted
	zeros      []string   // what a sparse row means by leaving a value out
	cells      []string
	levels     int // declared so far
}

// nextLine returns the next line that is not a comment.
func (p *arffParser) nextLine() (line, error) {
	for {
		l, err := p.lines.next()
		if l.text = parse.Trim(l.text); err != nil || !isARFFComment(l.text) {
			return l, err
		}
	}
}

func (p *arffParser) nextRow() (Record, error) {
	l, err := p.nextLine()
	if err != nil {
		return Record{}, err
	}
	if err := p.splitRow(l.text); err != nil {
		return Record{}, fmt.Errorf("line %d: %w", l.number, err)
	}
	return Record{Line: l.number, Cells: p.cells}, nil
}

// declare reads one line of the header.
func (p *arffParser) declare(line string) error {
	keyword, rest := cutWord(line)
	switch strings.ToLower(keyword) {
	case "@relation":
	case "@attribute":
		return p.addAttribute(rest)
	case "@data":
		if len(p.attributes) == 0 {
			return errors.New("no @attribute comes before @data")
		}
		p.inData = true
	default:
		return fmt.Errorf("%s is not @relation, @attribute or @data", parse.Quote(keyword))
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
	field, zero := Attribute{Name: name}, "0"
	if list, ok := strings.CutPrefix(kind, "{"); ok {
		if field.Levels, kind, err = p.splitValues(list, separators(list)); err != nil {
			return err
		}
		if !strings.HasPrefix(kind, "}") {
			return fmt.Errorf("the values of attribute %s have no closing brace", parse.Quote(name))
		}
		// A declared value takes about as much memory as ten cells.
		if p.levels += len(field.Levels); p.levels > max(p.limits.Cells/10, p.limits.Categories) {
			return LimitError("the header, at ten cells for a declared value,", "cells", p.limits.Cells, "cells")
		}
		zero = field.Levels[0]
	} else {
		kind, _ = cutWord(kind)
		switch strings.ToLower(kind) {
		case "numeric", "real", "integer":
			field.Numeric = true
		case "string", "date":
			zero = ""
		default:
			return fmt.Errorf("attribute %s has the type %s, which cannot be read", parse.Quote(name), parse.Quote(kind))
		}
	}
	p.attributes = append(p.attributes, field)
	p.allowed = append(p.allowed, slices.Sorted(slices.Values(field.Levels)))
	p.zeros = append(p.zeros, zero)
	return p.limits.CheckShape(1, len(p.attributes))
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
		return fmt.Errorf("%s follows the last value (row weights cannot be read)", parse.Quote(rest))
	case len(cells) != len(p.attributes):
		return fmt.Errorf("the row has %s, but the header declares %d", prose.Count(len(cells), "value"), len(p.attributes))
	}
	for j, cell := range cells {
		if _, ok := slices.BinarySearch(p.allowed[j], cell); !ok && cell != "" && p.allowed[j] != nil {
			return fmt.Errorf("%s is not among the values declared for column %s", parse.Quote(cell), parse.Quote(p.attributes[j].Name))
		}
	}
	p.cells = cells
	return nil
}

// splitSparse expands a row such as {0 -1, 4 0.5}.
func (p *arffParser) splitSparse(line string) (cells []string, rest string, err error) {
	p.cells = append(p.cells[:0], p.zeros...)
	cells, rest = p.cells, parse.Trim(line[1:])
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
				parse.Quote(index), len(cells)-1)
		}
		if cells[j], rest, err = cutValue(rest, stops); err != nil {
			return nil, "", err
		}
		previous, rest = j, parse.Trim(strings.TrimPrefix(rest, ","))
	}
	return cells, parse.Trim(rest[1:]), nil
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
	if cells, rest, err = p.splitValues(line, wekaSeparators); err != nil || len(cells) > len(p.attributes) {
		return p.splitValues(line, commaSeparators)
	}
	return cells, rest, nil
}

// splitValues splits values at the stops, up to a closing brace, a comment or the
// end of the line.
func (p *arffParser) splitValues(s, stops string) (values []string, rest string, err error) {
	for values = p.cells[:0]; ; {
		if err := p.limits.CheckShape(1, len(values)+1); err != nil {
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
		if s = strings.TrimPrefix(s, ","); len(values) == len(p.attributes) && p.inData && isARFFComment(strings.TrimLeft(s, ", \t")) {
			return values, "", nil // commas after the last value
		}
	}
}

// cutValue returns the value at the start of s, which is either quoted or ends
// at a comment or one of the stops. A missing value is returned as empty.
func cutValue(s, stops string) (value, rest string, err error) {
	s = parse.Trim(s)
	if s != "" && (s[0] == '\'' || s[0] == '"') {
		return cutQuoted(s)
	}
	end := 0
	for end < len(s) && strings.IndexByte(stops, s[end]) < 0 && (s[end] != '%' || end > 0 && s[end-1] != ' ') {
		end++
	}
	if value = parse.Trim(s[:end]); value == "?" {
		value = ""
	}
	return value, parse.Trim(s[end:]), nil
}

func cutQuoted(s string) (value, rest string, err error) {
	if value, rest, closed := strings.Cut(s[1:], s[:1]); closed && !strings.Contains(value, `\`) {
		return parse.Trim(value), parse.Trim(rest), nil
	}
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		c := s[i]
		if c == s[0] {
			return parse.Unwrap(b.String()), parse.Trim(s[i+1:]), nil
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
		return s[:i], parse.Trim(s[i:])
	}
	return s, ""
}
