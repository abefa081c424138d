package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/datasets/xlsx"
)

const first = "Sheet1"

// A workbook is edited by a test that stops at the first error.
type workbook struct {
	*excelize.File
	t testing.TB
}

func newWorkbook(t testing.TB) workbook {
	w := workbook{excelize.NewFile(), t}
	w.fill(first)
	return w
}

func (w workbook) do(err error) { require.NoError(w.t, err) }

func (w workbook) set(cell string, value any) { w.do(w.SetCellValue(first, cell, value)) }

func (w workbook) fill(sheet string) {
	_, err := w.NewSheet(sheet)
	w.do(err)
	for i, row := range [][]any{{"size", "town", "class"}, {1250.5, "Oslo", "a"}, {1.234, "Oslo", "b"}, {3, "Rome", "a"}} {
		w.do(w.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

func (w workbook) format(from, to, code string) {
	style, err := w.NewStyle(&excelize.Style{CustomNumFmt: &code})
	w.do(err)
	w.do(w.SetCellStyle(first, from, to, style))
}

func (w workbook) bytes() []byte {
	file, err := w.WriteToBuffer()
	w.do(err)
	return file.Bytes()
}

// withPart returns a workbook with a part added or replaced.
func withPart(t testing.TB, file []byte, name, content string) []byte {
	var edited bytes.Buffer
	w := zip.NewWriter(&edited)
	if file != nil {
		r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		for _, f := range r.File {
			if f.Name != name {
				require.NoError(t, w.Copy(f))
			}
		}
	}
	part, err := w.Create(name)
	require.NoError(t, err)
	_, err = part.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return edited.Bytes()
}

func withRows(t testing.TB, file []byte, rows string) []byte {
	return withPart(t, file, "xl/worksheets/sheet1.xml", `<worksheet xmlns="`+excelize.NameSpaceSpreadSheet.Value+`"><dimension ref="A1:XFD1048576"/><sheetData>`+rows+`</sheetData></worksheet>`)
}

func withWrongChecksum(t testing.TB, file []byte) []byte {
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	var edited bytes.Buffer
	w := zip.NewWriter(&edited)
	for _, f := range r.File {
		if strings.Contains(f.Name, "sheet1") {
			f.CRC32++
		}
		require.NoError(t, w.Copy(f))
	}
	require.NoError(t, w.Close())
	return edited.Bytes()
}

// outcome returns the columns and the notes, or the error.
func outcome(table *datasets.Table, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, c := range append(table.Features, table.Targets...) {
		parts = append(parts, fmt.Sprint(c.Name, c.Levels, c.Values))
	}
	return strings.Join(append(parts, table.Notes...), " ") + "."
}

func read(file []byte, opts ...datasets.Option) string {
	return outcome(datasets.Read(bytes.NewBuffer(file), append([]datasets.Option{xlsx.Workbooks()}, opts...)...))
}

func TestWorkbooksAsPeopleMakeThem(t *testing.T) {
	const clean = "size[] [1250.5 1.234 3] town[Oslo Rome] [0 0 1] class[a b] [0 1 0]"
	for name, c := range map[string]struct {
		edit        func(workbook)
		sheet, want string
	}{
		"clean":          {edit: func(workbook) {}, want: clean + "."},
		"rounded":        {edit: func(w workbook) { w.format("A2", "A4", `[Red]#,##0" days"`) }, want: clean + "."},
		"margins":        {edit: func(w workbook) { w.do(w.InsertCols(first, "A", 2)); w.do(w.InsertRows(first, 1, 3)) }, want: clean + "."},
		"styled afar":    {edit: func(w workbook) { w.format("ZZ900", "ZZ900", "0.0") }, want: clean + "."},
		"typed as text":  {edit: func(w workbook) { w.set("A2", "1250,5") }, want: clean + "."},
		"merged down":    {edit: func(w workbook) { w.set("B3", nil); w.do(w.MergeCell(first, "B2", "B3")) }, want: clean + "."},
		"hidden row":     {edit: func(w workbook) { w.do(w.SetRowVisible(first, 3, false)) }, want: clean + " rows that are hidden"},
		"stray word":     {edit: func(w workbook) { w.set("A3", "ten") }, want: `error: line 3, column "size": "ten" is not a number`},
		"date by a slip": {edit: func(w workbook) { w.format("A4", "A4", "d-mmm") }, want: `error: line 4, column "size": "1900-01-0`},
		"merged title": {
			edit: func(w workbook) {
				w.do(w.InsertRows(first, 1, 1))
				w.set("A1", "Survey")
				w.do(w.MergeCell(first, "A1", "C1"))
			},
			want: clean + " 1 line above the table",
		},
		"rich text": {
			edit: func(w workbook) {
				w.do(w.SetCellRichText(first, "B2", []excelize.RichTextRun{{Text: "Os"}, {Text: "lo"}}))
			},
			want: clean + ".",
		},
		"booleans": {
			edit: func(w workbook) { w.do(w.SetSheetCol(first, "A2", &[]bool{true, false, true})) },
			want: "size[FALSE TRUE] [1 0 1]",
		},
		"uncalculated arithmetic": {
			edit: func(w workbook) { w.set("A4", nil); w.do(w.SetCellFormula(first, "A4", "ROUND(SUM($A$3:A3),0)+2")) },
			want: "the formula in A4 was saved without its result",
		},
		"zero in place of a result": {
			edit: func(w workbook) {
				w.set("A4", 0)
				w.do(w.SetCellFormula(first, "A4", "1+2"))
				w.do(w.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
			},
			want: "the formula in A4 was saved without its result",
		},
		"uncalculated look-up": {
			edit: func(w workbook) { w.set("A4", nil); w.do(w.SetCellFormula(first, "A4", "VLOOKUP(1,Other!A:B,2)")) },
			want: `error: sheet "Sheet1": the formula in A4 was saved without its result`,
		},
		"cover page": {
			edit: func(w workbook) {
				w.fill("Data")
				w.do(w.RemoveCol(first, "A"))
				w.do(w.RemoveCol(first, "A"))
			},
			want: clean + ` of the workbook's 2 sheets, "Data" was read`,
		},
		"hidden sheet":   {edit: func(w workbook) { w.fill("Old"); w.do(w.SetSheetVisible("Old", false)) }, want: `"Sheet1" was read`},
		"two tables":     {edit: func(w workbook) { w.fill("More") }, want: "name one with --sheet"},
		"named sheet":    {edit: func(w workbook) { w.fill("More"); w.set("A2", 0) }, sheet: "more", want: clean + "."},
		"mistyped sheet": {edit: func(w workbook) { w.fill("More") }, sheet: "Moer", want: `did you mean "More"?`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkbook(t)
			c.edit(w)
			assert.Contains(t, read(w.bytes(), xlsx.Sheet(c.sheet)), c.want)
		})
	}
}

func TestAWorkbookSavedByLibreOffice(t *testing.T) {
	assert.Equal(t, "site[north south] [0 0 1] rate[] [0.125 0.07 0.005] cost[] [1250.5 980 15] "+
		"ratio[] [0.25 NaN NaN] wet[FALSE TRUE] [1 0 1] yield[] [3.5 4.25 1.5] "+
		`cells that show an error count as missing: 1, the first being "#DIV/0!" in E5 `+
		`1 line above the table was skipped, beginning "Field trial" `+
		`2 cells with "#N/A" were read as missing; --missing sets the spellings.`,
		outcome(datasets.ReadFile("testdata/libreoffice.xlsx", xlsx.Workbooks(), datasets.Ignore("sown"))))
	assert.Equal(t, []string{"2024-03-01", "2024-03-01", "2024-04-15"}, column(t, testdata(t, "libreoffice.xlsx"), "sown"))
}

const bareRows = `<row><c t="inlineStr"><is><t>x_x000D_</t><rPh><t>ex</t></rPh></is></c><c t="str"><f>"y"</f><v>y</v></c></row>
<row><c><v>1.1000000000000001</v></c><c><v>2.5E-2</v></c></row><row r="9"><c t="str"><f>""</f><v/></c><c r="B9"><v>1</v></c></row>`

func TestOddAndDamagedWorkbooks(t *testing.T) {
	good := newWorkbook(t).bytes()
	limits := datasets.DefaultLimits()
	limits.Bytes = 8 << 20
	var staircase strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&staircase, `<row><c r="XFD%d"><v>1</v></c></row>`, i+1)
	}
	limits.Cells = 1 << 20
	for want, file := range map[string][]byte{
		"x[] [1.1 NaN] y[] [0.025 1].": withRows(t, good, bareRows),
		"sheets are empty":             withRows(t, good, ""),
		"row number exceeds":           withRows(t, good, `<row r="2000000000"/>`),
		"closed by </c>":               withRows(t, good, `<row><f/></c></row>`),
		"--limit cells=N":              withRows(t, good, staircase.String()),
		"the unpacked workbook has":    withRows(t, good, strings.Repeat(" ", 3<<20)),
		"the workbook is damaged: zip": good[:len(good)/2],
		"checksum error":               withWrongChecksum(t, good),
		"invalid character entity":     withRows(t, good, rowsWith("<c/>")+`<row><c t="str"><v>R&D</v></c></row>`),
		"damaged: expected element":    withPart(t, good, "xl/styles.xml", "<styleSheet>"),
		"OpenDocument":                 withPart(t, nil, "content.xml", ""),
		"unpack it":                    withPart(t, nil, "table.csv", "x,y"),
	} {
		assert.Contains(t, read(file, datasets.WithLimits(limits)), want)
	}
}

func TestBlocksOfAWorkbook(t *testing.T) {
	var got []string
	schema := datasets.Schema{Features: []datasets.Field{{Name: "size"}}}
	for block, err := range datasets.Blocks(bytes.NewReader(newWorkbook(t).bytes()), schema, xlsx.Workbooks()) {
		got = append(got, outcome(block, err))
	}
	assert.Equal(t, []string{"size[] [1250.5 1.234 3]."}, got)
}

func FuzzSheet(f *testing.F) {
	good := newWorkbook(f).bytes()
	f.Add(bareRows + `<row><c t="b"><v>1</v></c><c><f>SUM(A2:B2)</f></c></row><mergeCell ref="A2:B9"/>`)
	f.Fuzz(func(t *testing.T, rows string) {
		table, err := datasets.Read(bytes.NewReader(withRows(t, good, rows)), xlsx.Workbooks())
		if err == nil {
			require.NoError(t, table.Validate())
		} else {
			require.NotContains(t, err.Error(), "runtime error")
		}
	})
}
