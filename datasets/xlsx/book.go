package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"math"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// A book is an open workbook.
type book struct {
	ctx          context.Context
	bytes, cells sheet.Limit
	archive      archive
	file         *excelize.File // wholly in memory, so there is nothing to close

	worksheets    []*worksheet
	longestString int
	date1904      bool
	stale         bool           // the formulas' results are not to be trusted
	formats       map[int]format // by style
}

func open(ctx context.Context, file []byte, size, cells sheet.Limit) (b *book, err error) {
	b = &book{ctx: ctx, bytes: size, cells: cells, formats: make(map[int]format)}
	if b.archive, err = openArchive(file, size); err != nil {
		return nil, err
	}
	parts, sheetParts, err := b.usualLayout()
	if err != nil {
		return nil, err
	}
	packed, err := pack(parts)
	if err != nil {
		return nil, err
	}
	if b.file, err = excelize.OpenReader(packed, excelize.Options{UnzipXMLSizeLimit: math.MaxInt64, RawCellValue: true}); err != nil {
		return nil, damaged(err)
	}
	properties, err := b.file.GetWorkbookProps()
	calculation, otherErr := b.file.GetCalcProps()
	if err := cmp.Or(err, otherErr); err != nil {
		return nil, damaged(err)
	}
	b.date1904 = properties.Date1904 != nil && *properties.Date1904
	b.stale = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	for _, s := range b.file.WorkBook.Sheets.Sheet {
		if w, ok := sheetParts[s.ID]; ok {
			w.name, w.hidden = s.Name, cmp.Or(s.State, "visible") != "visible"
			b.worksheets = append(b.worksheets, w)
			delete(sheetParts, s.ID)
		}
	}
	return b, nil
}

// small is the limit on the parts that describe the workbook, which take many
// times their size once decoded.
func (b *book) small() sheet.Limit {
	limit := b.bytes
	limit.Share *= 50
	return limit
}

// usualLayout returns the parts that excelize needs, under the names that Excel
// gives them: it would not find strings or styles elsewhere. The worksheets,
// listed by the id of their relationship, are empty until they are loaded.
func (b *book) usualLayout() (parts map[string][]byte, worksheets map[string]*worksheet, err error) {
	links, err := b.archive.relationships("", b.small())
	i := slices.IndexFunc(links, func(r relationship) bool { return r.Type == "officeDocument" })
	if i < 0 {
		return nil, nil, cmp.Or(err, errNotWorkbook)
	}
	workbook := links[i].Target
	if links, err = b.archive.relationships(workbook, b.small()); err != nil {
		return nil, nil, err
	}
	parts, worksheets = make(map[string][]byte), make(map[string]*worksheet)
	var sheetLinks []byte
	for i, r := range links {
		switch {
		case r.Type == "worksheet":
			w := &worksheet{book: b, source: r.Target, part: fmt.Sprintf("xl/worksheets/sheet%d.xml", i)}
			worksheets[r.ID], parts[w.part] = w, nil
			sheetLinks = appendLink(sheetLinks, r.ID, excelize.SourceRelationshipWorkSheet, w.part)
		case b.archive[r.Target] == nil: // some writers list parts that they have no need of
		case r.Type == "styles" && parts[stylesPart] == nil:
			parts[stylesPart], err = b.archive.read(r.Target, b.small())
		case r.Type == "sharedStrings" && parts[stringsPart] == nil:
			var s survey
			s, err = b.survey(r.Target)
			parts[stringsPart], b.longestString = s.content, s.longestString
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if len(worksheets) == 0 {
		return nil, nil, errNotWorkbook
	}
	parts["_rels/.rels"] = fmt.Appendf(nil, linkList, appendLink(nil, "book", excelize.SourceRelationshipOfficeDocument, workbookPart))
	parts["xl/_rels/workbook.xml.rels"] = fmt.Appendf(nil, linkList, sheetLinks)
	parts[workbookPart], err = b.archive.read(workbook, b.small())
	return parts, worksheets, err
}

const (
	workbookPart = "xl/workbook.xml"
	stylesPart   = "xl/styles.xml"
	stringsPart  = "xl/sharedStrings.xml"
	linkList     = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
)

func appendLink(links []byte, id, kind, part string) []byte {
	return fmt.Appendf(links, `<Relationship Id="%s" Type="%s" Target="/%s"/>`, html.EscapeString(id), kind, part)
}
