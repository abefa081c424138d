package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// doubtful matches a formula whose result is absent, empty or 0.
var doubtful = regexp.MustCompile(`f(?:\s[^<>]*)?(?:/>|>[^<]*</(?:\w+:)?f>)\s*(<(?:\w+:)?v(?:\s*/>|>(0?)</(?:\w+:)?v>))?\s*</(?:\w+:)?c>`)

// checkFormulas refuses a formula with no result, which the stream gives as an empty
// cell. XlsxWriter saves 0 instead, and asks for the workbook to be calculated.
func (b *book) checkFormulas(content []byte) error {
	for m := doubtful.FindSubmatchIndex(content); m != nil; m = doubtful.FindSubmatchIndex(content) {
		tag := content[:max(0, bytes.LastIndexByte(content[:m[0]], '<'))]
		tag = tag[bytes.LastIndexByte(tag, '<')+1:] // the cell's, which comes before the formula's
		saved, zero := m[2] >= 0, m[5] > m[4]
		if !saved || zero && b.Results.Stale || !zero && !bytes.Contains(tag, []byte(`t="str"`)) {
			_, cell, _ := strings.Cut(string(tag), ` r="`)
			cell, _, _ = strings.Cut(cell, `"`)
			return fmt.Errorf("the formula in %.10s was saved without its result; have a spreadsheet program recalculate the workbook and save it", cmp.Or(cell, "a cell"))
		}
		content = content[m[1]:]
	}
	return nil
}
