package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// What a number may stand for, besides a quantity.
const (
	date     = "date"
	duration = "duration" // or a time of day
	truth    = "truth"
)

// nameFormats replaces the styles with ones that display what a number stands for.
func (b *book) nameFormats() error {
	b.parser.Styles = nil
	if _, err := b.parser.GetStyle(0); errors.As(err, new(*xml.SyntaxError)) || errors.As(err, new(xml.UnmarshalError)) {
		return damaged(err)
	} else if b.parser.Styles.CellXfs == nil { // a workbook need have no styles
		return nil
	}
	ids := map[string]int{date: 164, duration: 165, truth: 166, "": 167} // the last has no format, which is quickest
	styles := []byte(`<styleSheet xmlns="` + excelize.NameSpaceSpreadSheet.Value + `"><numFmts>`)
	for _, kind := range []string{date, duration, truth} {
		styles = fmt.Appendf(styles, `<numFmt numFmtId="%d" formatCode='%q'/>`, ids[kind], kind)
	}
	styles = append(styles, "</numFmts><cellXfs>"...)
	for i := range b.parser.Styles.CellXfs.Xf {
		style, err := b.parser.GetStyle(i)
		if err != nil {
			return damaged(err)
		}
		styles = fmt.Appendf(styles, `<xf numFmtId="%d"/>`, ids[meaning(style)])
	}
	b.parser.Styles = nil
	b.parser.Pkg.Store(stylesPart, append(styles, "</cellXfs></styleSheet>"...))
	return nil
}

var (
	// elapsed matches hours, minutes or seconds that do not wrap round.
	elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// literal matches the parts of a number format that do not show the number.
	literal = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
)

// meaning knows custom formats, and the Western and East Asian built-in ones.
func meaning(style *excelize.Style) string {
	id, code := style.NumFmt, ""
	if style.CustomNumFmt != nil {
		id, code = 0, strings.ToLower(*style.CustomNumFmt)
	}
	switch letters := literal.ReplaceAllString(elapsed.ReplaceAllString(code, "h"), ""); {
	case code == `"true";"true";"false"`: // as LibreOffice writes it
		return truth
	case strings.ContainsAny(letters, "yd"):
		return date
	case strings.ContainsAny(letters, "hs"), 18 <= id && id <= 21, id == 32, id == 33, 45 <= id && id <= 47:
		return duration
	case strings.Contains(letters, "m"), 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return date // with no hours or seconds beside it, m is a month
	}
	return ""
}
