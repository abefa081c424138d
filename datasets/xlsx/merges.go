package xlsx

import (
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

type mergedRange struct {
	Ref string `xml:"ref,attr"`
}

// mergedRanges lists what the stream leaves out. It also reports bad XML, which the
// stream takes for the end of the sheet.
func mergedRanges(content []byte) ([]mergedRange, error) {
	var merged struct {
		Ranges []mergedRange `xml:"mergeCells>mergeCell"`
	}
	if err := xml.Unmarshal(content, &merged); err != nil {
		return nil, damaged(err)
	}
	return merged.Ranges, nil
}

// unmerge gives the value of a merged range to each of its rows. A number goes
// to each column too, but text does not, as it is most likely a title.
func unmerge(s *sheet.Sheet, area string) error {
	from, to, _ := strings.Cut(area, ":")
	left, top, err := excelize.CellNameToCoordinates(from)
	right, bottom, otherErr := excelize.CellNameToCoordinates(cmp.Or(to, from))
	if err := cmp.Or(err, otherErr); err != nil {
		return damaged(err)
	}
	i, found := findRow(s, top)
	if !found || left > len(s.Rows[i].Cells) {
		return nil
	}
	value, stored := s.Rows[i].Cells[left-1], s.Rows[i].Stored[left-1]
	if right = min(right, s.Width); !stored {
		right = left
	}
	for ; i < len(s.Rows) && s.Rows[i].Number <= bottom; i++ {
		row := &s.Rows[i]
		for len(row.Cells) < right {
			row.Cells, row.Stored = append(row.Cells, ""), append(row.Stored, false)
		}
		for j := left - 1; j < right; j++ {
			row.Cells[j], row.Stored[j] = value, stored
		}
	}
	return nil
}
