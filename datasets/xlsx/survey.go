package xlsx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// A survey is a pass over the tags of a part before excelize is given it, for
// excelize has no limit on what it allocates: it pads each row out to its last
// cell, so a few kilobytes can take all the memory. No value is read here.
type survey struct {
	content []byte // as excelize is to see it

	row, column   int
	width         int
	cells         int64 // with the padding, and any other element that is stored
	longestString int
	// merges are taken out, as excelize searches them all for each cell.
	merges []string
	// unsaved tells that a formula has no result at all, which excelize does not
	// tell from a result of empty text.
	unsaved, awaitsResult bool
}

func (b *book) survey(part string) (s survey, err error) {
	const longestToken = 1 << 20 // a cell holds at most 32,767 characters
	const deepest = 100
	source, err := b.archive.read(part, b.bytes)
	if err != nil {
		return s, err
	}
	s.content = make([]byte, 0, len(source))
	limited := &io.LimitedReader{R: bytes.NewReader(source)}
	decoder := xml.NewDecoder(limited)
	for depth, stringStart := 0, 0; ; {
		limited.N = longestToken
		start := decoder.InputOffset()
		token, err := decoder.Token()
		text := source[start:decoder.InputOffset()]
		switch e := token.(type) {
		case xml.StartElement:
			depth++
			if e.Name.Local == "si" {
				stringStart = len(s.content)
			}
			text, err = s.enter(e, text)
		case xml.EndElement:
			depth--
			switch e.Name.Local {
			case "si":
				s.longestString = max(s.longestString, len(s.content)-stringStart)
			case "c":
				s.unsaved = s.unsaved || s.awaitsResult
			case "col", "mergeCell":
				text = nil
			}
		}
		s.content = append(s.content, text...)
		switch {
		case limited.N == 0:
			return s, damaged(fmt.Errorf("%q holds a value of more than %d bytes", part, longestToken))
		case depth > deepest:
			return s, damaged(fmt.Errorf("%q nests more than %d elements", part, deepest))
		case errors.Is(err, io.EOF):
			return s, nil
		case err != nil:
			return s, damaged(err)
		}
		if err := cmp.Or(b.cells.Check("the workbook", s.cells), b.ctx.Err()); err != nil {
			return s, err
		}
	}
}

// enter notes an element, and returns what is to stand for its tag. Excelize
// would misplace rows and cells that are out of order.
func (s *survey) enter(e xml.StartElement, tag []byte) (_ []byte, err error) {
	switch e.Name.Local {
	case "row":
		previous := s.row
		s.row, s.column = previous+1, 0
		if r := attribute(e, "r"); r != "" {
			s.row, err = strconv.Atoi(r)
		} else { // rows with no number take excelize quadratic time
			end := len(bytes.TrimRight(tag, "/>"))
			tag = fmt.Appendf(nil, `%s r="%d"%s`, tag[:end], s.row, tag[end:])
		}
		if err != nil || s.row <= previous || s.row > excelize.TotalRows {
			return nil, fmt.Errorf("the row after row %d is out of place", previous)
		}
	case "c":
		previous, row := s.column, s.row
		s.column++
		if r := attribute(e, "r"); r != "" {
			s.column, row, err = excelize.CellNameToCoordinates(r)
		}
		if err != nil || row == 0 || row != s.row || s.column <= previous || s.column > excelize.MaxColumns {
			return nil, fmt.Errorf("a cell of row %d is out of place", s.row)
		}
		s.cells, s.width, s.awaitsResult = s.cells+int64(s.column-previous), max(s.width, s.column), false
	case "f", "v":
		s.awaitsResult = e.Name.Local == "f"
	case "is", "t":
	case "col": // excelize would lend a column's format to cells that have the plain one
		return nil, nil
	case "mergeCell":
		s.cells, s.merges = s.cells+1, append(s.merges, attribute(e, "ref"))
		return nil, nil
	default:
		s.cells++
	}
	return tag, nil
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
