package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// A book hands a workbook's parts to excelize. Opening the archive itself, excelize
// would overlook wrong checksums, and strings or styles that are not in the usual place.
type book struct {
	ctx          context.Context
	bytes, cells sheet.Limit
	archive      *zip.Reader
	parser       *excelize.File // wholly in memory, so there is nothing to close

	Sheets   []tab `xml:"sheets>sheet"`
	Calendar struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Results struct {
		Stale bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
}

// A tab is a sheet as the workbook lists it.
type tab struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string // empty for a chart
}

// Where the parser looks for things.
const (
	sheetName  = "Sheet1"
	sheetPart  = "xl/worksheets/sheet1.xml"
	stylesPart = "xl/styles.xml"
)

func open(ctx context.Context, file []byte, size, cells sheet.Limit) (*book, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, damaged(err)
	}
	unpacked := int64(0)
	for _, f := range archive.File {
		f.Name = strings.ToLower(f.Name)
		unpacked += int64(min(f.UncompressedSize64, 1<<62)) // package zip holds a part to its stated size
		if err := size.Check("the unpacked workbook", unpacked); err != nil {
			return nil, err
		}
		if f.Name == "content.xml" || f.Name == "xl/workbook.bin" {
			return nil, errors.New("this is an OpenDocument (.ods) or binary (.xlsb) workbook, which cannot be read; save the table as CSV or xlsx")
		}
	}
	b := &book{ctx: ctx, bytes: size, cells: cells, archive: archive, parser: excelize.NewFile()}
	b.parser.Sheet.Clear() // so that it parses the parts that it is given
	b.parser.SharedStrings = nil
	if err := b.follow(""); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(err)
	}
	if b.Sheets = slices.DeleteFunc(b.Sheets, func(t tab) bool { return t.part == "" }); len(b.Sheets) == 0 {
		return nil, errors.New("this zip archive is not an xlsx workbook; if it holds the table, unpack it")
	}
	return b, nil
}

// follow takes in the parts that a part refers to, or the archive for "".
func (b *book) follow(part string) error {
	var links struct {
		Relationship []struct {
			ID           string `xml:"Id,attr"`
			Type, Target string `xml:",attr"`
		}
	}
	dir, name := path.Split(part)
	err := b.decode(dir+"_rels/"+name+".rels", &links)
	for _, link := range links.Relationship {
		if !path.IsAbs(link.Target) {
			link.Target = path.Join("/", dir, link.Target)
		}
		switch target, kind := strings.ToLower(link.Target[1:]), path.Base(link.Type); {
		case kind == "officeDocument" && part == "":
			return cmp.Or(b.decode(target, b), b.follow(target))
		case kind == "styles", kind == "sharedStrings":
			content, err := fs.ReadFile(b.archive, target)
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // some writers list parts that they have no need of
				return err
			}
			b.parser.Pkg.Store("xl/"+kind+".xml", content)
		case kind == "worksheet":
			if i := slices.IndexFunc(b.Sheets, func(t tab) bool { return t.ID == link.ID }); i >= 0 {
				b.Sheets[i].part = target
			}
		}
	}
	return err
}

func (b *book) decode(part string, into any) error {
	content, err := fs.ReadFile(b.archive, part)
	return cmp.Or(err, xml.Unmarshal(content, into))
}

// eachRow visits the rows of a sheet that are not blank, until visit returns false.
func (b *book) eachRow(content []byte, raw bool, visit func(row sheet.Row, hidden bool) bool) error {
	b.parser.Pkg.Store(sheetPart, content)
	defer b.parser.Pkg.Delete(sheetPart)
	rows, err := b.parser.Rows(sheetName)
	if err != nil {
		return damaged(err)
	}
	for number := 1; rows.Next() && b.ctx.Err() == nil; number++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: raw})
		if err != nil {
			return damaged(err)
		}
		if len(cells) > 0 && !visit(sheet.Row{Number: number, Cells: cells}, rows.GetRowOpts().Hidden) {
			break
		}
	}
	return cmp.Or(rows.Close(), b.ctx.Err())
}
