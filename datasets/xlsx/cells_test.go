package xlsx_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/datasets/xlsx"
)

// column returns the text that the reader is handed for a column.
func column(t *testing.T, file []byte, name string) []string {
	t.Helper()
	table, err := datasets.Read(bytes.NewReader(file), xlsx.Workbooks(), datasets.Keep(name), datasets.Ignore(name))
	require.NoError(t, err)
	return table.Kept[name]
}

func testdata(t *testing.T, name string) []byte {
	file, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return file
}

// rowsWith returns a table whose column "v" holds the cell in every row.
func rowsWith(cell string) string {
	const name = `<c t="inlineStr"><is><t>%s</t></is></c>`
	rows := fmt.Sprintf("<row>"+name+name+name+"</row>", "v", "x", "y")
	for i := range 3 {
		rows += fmt.Sprintf("<row>%s<c><v>%d.5</v></c><c><v>%[2]d.25</v></c></row>", cell, i)
	}
	return rows
}

func TestDatesAndDurations(t *testing.T) {
	for _, c := range []struct {
		code         string
		builtIn      int
		stored       float64
		want, in1904 string // the second only if it differs
	}{
		{builtIn: 14, stored: 45322, want: "2024-01-31", in1904: "2028-02-01"},
		{builtIn: 22, stored: 45322 + 785.0/1440, want: "2024-01-31 13:05:00", in1904: "2028-02-01 13:05:00"},
		{code: "d/m/yy h:mm", stored: 45322.9999999, want: "2024-02-01", in1904: "2028-02-02"},
		{code: "[$-409]mmmm", stored: 31, want: "1900-01-31", in1904: "1904-02-01"},
		{code: "yyyy-mm-dd", stored: 61, want: "1900-03-01", in1904: "1904-03-02"},
		{code: "yyyy-mm-dd hh:mm", stored: 0.5, want: "12:00:00", in1904: "1904-01-01 12:00:00"},
		{builtIn: 20, stored: 0.375, want: "9:00:00"},
		{builtIn: 46, stored: 2.25, want: "54:00:00"},
		{code: "h:mm AM/PM", stored: 0, want: "0:00:00"},
		{code: "hh:mm", stored: 1, want: "24:00:00"},
		{code: "[h]:mm", stored: -0.0625, want: "-1:30:00"},
		{code: "[H]", stored: 100, want: "2400:00:00"},
		{code: "[mm]", stored: 0.5, want: "12:00:00"},
		{code: "mm:ss.00", stored: 83.45 / 86400, want: "0:01:23.45"},
		{code: `[Magenta]0.0" hours"`, stored: 1.5, want: "1.5"},
	} {
		for date1904, want := range map[bool]string{false: c.want, true: cmp.Or(c.in1904, c.want)} {
			w := newWorkbook(t)
			style := &excelize.Style{NumFmt: c.builtIn}
			if c.code != "" {
				style.CustomNumFmt = &c.code
			}
			id, err := w.NewStyle(style)
			w.do(err)
			w.do(w.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
			file := withRows(t, w.bytes(), rowsWith(fmt.Sprintf(`<c s="%d"><v>%v</v></c>`, id, c.stored)))
			assert.Equal(t, want, column(t, file, "v")[0], "%+v, 1904: %t", c, date1904)
		}
	}
	assert.Equal(t, []string{"12:00:00", "36:00:00", "36:00:00", "54:00:00"}, column(t, testdata(t, "durations.xlsx"), "hours"))
}

func TestCellsAsOtherProgramsWriteThem(t *testing.T) {
	good := newWorkbook(t).bytes()
	for cell, want := range map[string]string{
		`<c t="inlineStr"><v>1.0</v><is><r><t>1.</t></r></is></c>`: "1.",
		`<c t="inlineStr"><is><t>a</t></is><v>0</v></c>`:           "a",
		`<c><v>2</v><is><t>two</t></is></c>`:                       "2",
		`<c><v>0.30000000000000004</v></c>`:                        "0.30000000000000004",
		`<c t="d"><v>2024-01-31T00:00:00Z</v></c>`:                 "2024-01-31",
		`<c t="d"><v>2024-01-31T13:04:59.9999</v></c>`:             "2024-01-31 13:05:00",
		`<c><f>B2-B2</f><v>0</v></c>`:                              "0",
		`<c t="d"><v>09:05:00.000</v></c>`:                         "9:05:00",
		`<c t="str"><f>IFERROR(LOOKUP(1,Z:Z),"")</f><v></v></c>`:   "",
	} {
		assert.Equal(t, want, column(t, withRows(t, good, rowsWith(cell)), "v")[0], cell)
	}
}

func TestACellDoesNotTakeTheFormatOfItsColumn(t *testing.T) {
	w := newWorkbook(t)
	id, err := w.NewStyle(&excelize.Style{NumFmt: 14})
	w.do(err)
	w.do(w.SetColStyle(first, "A", id))
	w.do(w.SetCellStyle(first, "A2", "A4", 0))
	assert.Equal(t, []string{"1250.5", "1.234", "3"}, column(t, w.bytes(), "size"))
}

func TestRelationshipsSayWhereThePartsAre(t *testing.T) {
	table, err := datasets.Read(bytes.NewReader(testdata(t, "parts-at-the-root.xlsx")), xlsx.Workbooks())
	require.NoError(t, err)
	assert.Equal(t, []float64{4.5, 6.5, 8.5}, table.Targets[0].Values[:3])

	const (
		space = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		link  = `<Relationship Id="%s" Type="` + kinds + `/%[1]s" Target="%s"/>`
	)
	var file []byte
	for name, content := range map[string]string{
		"_rels/.rels": "<Relationships>" + fmt.Sprintf(link, "officeDocument", "./book/main.xml") + "</Relationships>",
		"book/main.xml": `<workbook` + space + ` xmlns:r="` + kinds + `"><sheets><sheet name="` +
			strings.Repeat("long name ", 4) + `" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
		"book/_rels/main.xml.rels": "<Relationships>" + fmt.Sprintf(link, "worksheet", "../Data.xml") +
			fmt.Sprintf(link, "sharedStrings", "/words.xml") + fmt.Sprintf(link, "styles", "looks.xml") + "</Relationships>",
		"words.xml":      `<sst` + space + `><si><t>day</t></si></sst>`,
		"book/looks.xml": `<styleSheet` + space + `><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"DATA.xml": `<worksheet` + space + `><sheetData>` + strings.Replace(rowsWith(`<c s="1"><v>45322</v></c>`),
			`<c t="inlineStr"><is><t>v</t></is></c>`, `<c t="s"><v>0</v></c>`, 1) + `</sheetData></worksheet>`,
	} {
		file = withPart(t, file, name, content)
	}
	assert.Equal(t, "2024-01-31", column(t, file, "day")[0])
}

func TestAFormulaWithNoResultIsRefused(t *testing.T) {
	good := newWorkbook(t).bytes()
	for _, cell := range []string{
		`<c r="A2"><f>B2*2</f><v></v></c>`,
		`<c r="A2"><f>B2*2</f><v /></c>`,
		`<c r="A2" t="str"><f>B2*2</f></c>`,
		`<c r="A2"><f t="shared" si="0"/></c>`,
		`<x:c s="0" r="A2"> <x:f>B2*2</x:f> </x:c>`,
	} {
		assert.Contains(t, read(withRows(t, good, rowsWith(cell))), "the formula in A2 was saved without its result", cell)
	}
}

func TestOnlyTextHeedsADecimalComma(t *testing.T) {
	good := newWorkbook(t).bytes()
	for cell, want := range map[string]string{
		`<c><v>1.234</v></c>`:                        "v[] [1.234 ",
		`<c t="str"><v>1.234</v></c>`:                "v[] [1234 ",
		`<c t="inlineStr"><is><t>1.234</t></is></c>`: "v[] [1234 ",
	} {
		assert.Contains(t, read(withRows(t, good, rowsWith(cell)), datasets.Decimal(',')), want, cell)
	}
}
