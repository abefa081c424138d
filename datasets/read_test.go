package datasets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		header = "size,town,class\n"
		rows   = "1250.5,Zürich,a\n-0.25,Oslo,b\n,Oslo,a\n"
		clean  = header + rows
		want   = "size[1250.5 -0.25 NaN] town{Oslo,Zürich}[1 0 0] -> class{a,b}[0 1 0]"
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	in := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		require.NoError(t, err)
		return text
	}
	for name, c := range map[string]struct {
		text, note string
		opts       options
	}{
		"clean":                {text: clean},
		"gzipped":              {text: gzipped(t, clean)},
		"byte-order mark":      {text: "\ufeff" + clean},
		"UTF-16":               {text: in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"UTF-16, unmarked":     {text: in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), opts: options{datasets.Encoding("utf-16le")}},
		"Windows-1252":         {text: in(charmap.Windows1252), opts: options{datasets.Encoding("windows-1252")}},
		"decomposed accent":    {text: with("ü", "u\u0308")},
		"CRLF":                 {text: with("\n", "\r\n")},
		"CR":                   {text: with("\n", "\r")},
		"no final line feed":   {text: strings.TrimSpace(clean)},
		"tabs":                 {text: with(",", "\t")},
		"bars":                 {text: with(",", "|")},
		"spaces":               {text: with("\n,", "\n? ", ",", "   "), note: "read as missing"},
		"colons":               {text: with(",", ":"), opts: options{datasets.Delimiter(':')}},
		"announced":            {text: "sep=:\n" + with(",", ":")},
		"decimal commas":       {text: with(",", ";", ".", ",")},
		"German thousands":     {text: with(",", ";", "1250.5", "1.250,5", ".", ",")},
		"French thousands":     {text: with(",", ";", "1250.5", "1\u202f250,5", ".", ",")},
		"English thousands":    {text: with("1250.5", `"1,250.5"`)},
		"typographic minus":    {text: with("-", "\u2212")},
		"padding":              {text: with(",", " ,\u00a0 ")},
		"padded quotes":        {text: with("Oslo", ` "Oslo" `)},
		"padded quotes, tabs":  {text: with(",", "\t", "Oslo", ` "Oslo" `)},
		"blank rows":           {text: "\n" + with("\n", "\n,,\n \n")},
		"blank columns":        {text: "," + with("\n", ",,\n,")},
		"trailing commas":      {text: header + strings.ReplaceAll(rows, "\n", ",\n")},
		"title":                {text: "Survey of 2024\n\n" + clean, note: "1 line above the table"},
		"padded title":         {text: "Survey,,\nAll towns,,\n" + clean, note: "2 lines above the table"},
		"title with a comma":   {text: "Exported,2024\n" + clean, note: "1 line above the table"},
		"joined files":         {text: with("\n-", "\n\ufeff"+header+"-"), note: "repeating the header"},
		"totals":               {text: clean + "Total,,\n", note: "line 5 was left out, as it holds totals"},
		"footnote":             {text: clean + "Source: survey,,\n", note: "1 row with no target was left out, starting at line 5"},
		"remark in the margin": {text: with("class\n", "class,\n", "b\n", "b,check this\n"), note: `"x4" was left out`},
		"accounting":           {text: with("1250.5", `" $1,250.50 "`, "-0.25", "$(0.25)"), note: `such as "$1,250.50"`},
		"euros":                {text: with(",", ";", "1250.5", "1.250,50 €", "-0.25", "0,25- €"), note: "read as numbers"},
		"percentages":          {text: with("1250.5", "125050%", "-0.25", "-25 %"), note: "hundredths"},
		"full-width digits":    {text: with("1250.5", "１２５０．５"), note: "read as numbers"},
	} {
		t.Run(name, func(t *testing.T) {
			table := read(t, c.text, c.opts...)
			assert.Equal(t, want, show(table))
			assertNote(t, table, c.note)

			trickled, err := datasets.Read(iotest.OneByteReader(strings.NewReader(c.text)), c.opts...)
			require.NoError(t, err)
			assert.Equal(t, want, show(trickled))
		})
	}
}

func TestInference(t *testing.T) {
	classify, regress := options{datasets.WithTask(datasets.Classification)}, options{datasets.WithTask(datasets.Regression)}
	for name, c := range map[string]struct {
		text, want, note string
		opts             options
	}{
		"numbers are data":      {text: "1,2.5\n3,4.5", want: "x1[1 3] -> x2[2.5 4.5]", note: "--header=true"},
		"no header, labels":     {text: "1.5,a\n2,b\n3,a", want: "x1[1.5 2 3] -> x2{a,b}[0 1 0]", note: "--header=true"},
		"no header, all text":   {text: "y,a\nn,b\ny,a", want: "x1{n,y}[1 0 1] -> x2{a,b}[0 1 0]", note: "--header=true"},
		"no header, semicolons": {text: "1,5;2,5\n3,5;4,5", want: "x1[1.5 3.5] -> x2[2.5 4.5]", note: "--header=true"},
		"header, all text":      {text: "vote,party\ny,a\nn,b\ny,a", want: "vote{n,y}[1 0 1] -> party{a,b}[0 1 0]"},
		"header of numbers":     {text: "400,410\n1,2.5", opts: options{datasets.Header(true)}, want: "400[1] -> 410[2.5]"},
		"header from pandas":    {text: "0,1,2,y\n5,6,7,8.5", want: "0[5] 1[6] 2[7] -> y[8.5]"},
		"unnamed column":        {text: ",y\n7,a\n9,b", want: "x1[7 9] -> y{a,b}[0 1]"},
		"repeated name":         {text: "g,g,g_2,y\n1,2,3,4", want: "g[1] g_3[2] g_2[3] -> y[4]", note: `renamed "g_3"`},
		"inch mark":             {text: "nail,y\n5\" long,1.5\n5\" long,2", want: `nail{5" long}[0 0] -> y[1.5 2]`},
		"missing spellings": {
			text: "x,y\n1,a\nNA,a\nN/A,a\nNaN,a\n?,a\nNull,a\n,a", want: "x[1 NaN NaN NaN NaN NaN NaN] -> y{a}[0 0 0 0 0 0 0]",
			note: `5 cells with "?", "N/A", "NA", "NaN", "Null" were read as missing, as was 1 empty cell`,
		},
		"case matters":        {text: "x,y\n1,hid\n2,hId\n3,Na", want: "x[1 2 3] -> y{Na,hId,hid}[2 1 0]"},
		"spelling is kept":    {text: "x,y\n1,10\n2,-1.0\n3,2", opts: classify, want: "x[1 2 3] -> y{-1.0,2,10}[2 0 1]"},
		"one class respelt":   {text: "x,y\n1,2.0\n2,2\n3,7", opts: classify, want: "x[1 2 3] -> y{2,7}[0 0 1]", note: `"2.0" with "2"`},
		"mixed labels":        {text: "x,y\n1,1\n2,2\n3,other", opts: classify, want: "x[1 2 3] -> y{1,2,other}[0 1 2]"},
		"forced regression":   {text: "x,y\n1,2\n2,2\n3,2", opts: regress, want: "x[1 2 3] -> y[2 2 2]"},
		"names are left out":  {text: "who,x,y\nAl,1,a\nBo,2,b", want: "x[1 2] -> y{a,b}[0 1]", note: `"who" was left out`},
		"empty is left out":   {text: "e,x,y\nNA,1,a\n,2,b", want: "x[1 2] -> y{a,b}[0 1]", note: "no values"},
		"mark from the file":  {text: "x;y\n1.234;0,5", want: "x[1234] -> y[0.5]"},
		"mark from an option": {text: "x;y\n1,234;5", opts: options{datasets.Decimal(',')}, want: "x[1.234] -> y[5]"},
		"mark from a comma":   {text: "x,y\n\"1,234\",5", want: "x[1234] -> y[5]", note: "--decimal ,"},
		"row numbers": {
			text: "id,y\n3,a\n1,a\n2,a\n6,b\n4,b\n5,b", want: "id[3 1 2 6 4 5] -> y{a,b}[0 0 0 1 1 1]", note: "like row numbers",
		},
		"units row":                      {text: "d,t,y\nm,s,\n1,2,a\n3,4,b", want: "d[1 3] t[2 4] -> y{a,b}[0 1]", note: "line 2 was skipped"},
		"totals with a target":           {text: "k,x,y\np,1,2.5\np,3,4\nTOTAL:,4,6.5", want: "k{p}[0 0] x[1 3] -> y[2.5 4]", note: "holds totals"},
		"total as a category":            {text: "k,y\np,1\np,2\nsum,3\np,4\nsum,5.5", want: "k{p,sum}[0 0 1 0 1] -> y[1 2 3 4 5.5]"},
		"exact percentages":              {text: "x;y\n1,100%;a\n0,7%;b", want: "x[0.011 0.007] -> y{a,b}[0 1]", note: "hundredths"},
		"a rare spelling":                {text: "x,y\n1,ok\n1,ok\n1,ok\n1,OK", want: "x[1 1 1 1] -> y{OK,ok}[1 1 1 0]", note: `both "OK" and "ok"`},
		"a full stop":                    {text: "x,y\n1,>50K\n1,>50K.", want: "x[1 1] -> y{>50K,>50K.}[0 1]", note: "count as different"},
		"wrapped name":                   {text: "\"leaf\r\nsize\",y\n1,\"a\n\n\"\"b\"\"\"", want: `leaf size[1] -> y{a "b"}[0]`},
		"text that begins with a number": {text: "x,y\n07,a\np,a\np,b\nq,b", want: "x{07,p,q}[0 1 1 2] -> y{a,b}[0 0 1 1]"},
		"Null among numeric targets":     {text: "x,y\n1,Null\n2,0.5", want: "x[2] -> y[0.5]", note: "no target"},
		"categorical on request": {
			text: "doors,y\n2,a\n4,a\nmore,b", opts: options{datasets.Categorical("doors")}, want: "doors{2,4,more}[0 1 2] -> y{a,b}[0 0 1]",
		},
		"lengths": {
			text: "p,y\n1m,a\n1m,a\n2m,a\n3m,a\n4m,a\n5m,a\n6m,a",
			want: "p{1m,2m,3m,4m,5m,6m}[0 0 1 2 3 4 5] -> y{a}[0 0 0 0 0 0 0]", note: "not plain numbers",
		},
		"roles": {
			text: "a,b,c,d\n1,2,3,4", opts: options{datasets.Target("b"), datasets.Target("a"), datasets.Ignore("c")},
			want: "d[4] -> b[2] a[1]",
		},
		"last column ignored": {text: "a,b,c\n1,2,3", opts: options{datasets.Ignore("c")}, want: "a[1] -> b[2]"},
	} {
		t.Run(name, func(t *testing.T) {
			table := read(t, c.text, c.opts...)
			assert.Equal(t, c.want, show(table))
			assertNote(t, table, c.note)
		})
	}
}

func TestTaskRule(t *testing.T) {
	for _, c := range []struct {
		rows, values int
		step         float64
		want         datasets.Task
	}{
		{rows: 6, values: 2, step: 1, want: datasets.Classification},
		{rows: 5, values: 2, step: 1, want: datasets.Regression},
		{rows: 6, values: 2, step: 0.5, want: datasets.Regression},
		{rows: 150, values: 50, step: 1, want: datasets.Classification},
		{rows: 153, values: 51, step: 1, want: datasets.Regression},
	} {
		text := "x,y\n"
		for i := range c.rows {
			text += fmt.Sprintf("0.5,%v\n", float64(i%c.values)*c.step)
		}
		assert.Equal(t, c.want, read(t, text).Task(), "%+v", c)
	}
}

func TestReadErrors(t *testing.T) {
	const good = "x,c,y\n1,p,a\n2,q,b\n3,p,a\n"
	limit := func(change func(*datasets.Limits)) options {
		limits := datasets.DefaultLimits()
		change(&limits)
		return options{datasets.WithLimits(limits)}
	}
	for _, c := range []struct {
		text, want string
		opts       options
	}{
		{text: "", want: "no rows"},
		{text: "x,y\n", want: "no rows"},
		{text: "x\n1\n2", want: "check --delimiter"},
		{text: "who,y\nAl,a\nBo,b", want: "no features"},
		{text: "x,y\n1,\n2,NA", want: `no row has a value for the target "y"`},
		{text: good + "\nten,p,a", want: `line 6, column "x": "ten" is not a number`},
		{text: good + "0x10,p,a", want: `"0x10" is not a number`},
		{text: "x,y\n-,a\n-,a\n-,a\n1,b\n2,b", want: `line 2, column "x": "-" is not a number`},
		{text: "x,y\n1,1\n2,2\n3,other", want: "--task classification"},
		{text: good + "-Inf,p,a", want: `line 5, column "x": "-Inf" is infinite`},
		{text: good + "1e999,p,a", want: "is infinite"},
		{text: good + "4,p", want: "line 5 has 2 cells, but line 1 has 3"},
		{text: good + "4,5,p,a", want: "line 5 has 4 cells"},
		{text: good + "4,\"p,a\n5,q,b", want: "line 5: a quotation mark"},
		{text: good + "4,p,\"a\n5,q,b", want: "line 5: a quotation mark"},
		{text: good + "4,p,\"a\n5,q,\"b\"\n6,q,b", want: "line 5: a quotation mark"},
		{text: good + "4,5\" nail,\"a\n5,q,b", want: "line 5: a quotation mark"},
		{text: "x;y\n1,234;a\n5;b", want: `line 2, column "x": "1,234" could have a decimal mark or a thousands separator; give --decimal`},
		{text: "x;y\n1.5;a\n2.5;b\n3,5;a", want: `line 4, column "x": "3,5" is not a number if '.' is the decimal mark`},
		{text: "1,oops,3\n4,5,6\n7,8,9", want: "--header"},
		{text: "x,y\n5%,a\n6,b", want: `line 3, column "x": "6" is not in the unit`},
		{text: "x,y\n5,a\n6%,b", want: `line 3, column "x": "6%" is not in the unit`},
		{text: "x,y\n$5,a\n€6,b", want: `"€6" is not in the unit`},
		{text: "x,y\n1,é\n2,\xe9", want: "line 3 is not valid UTF-8; name the file's encoding, such as --encoding windows-1252"},
		{text: "\xd0\xcf\x11\xe0", want: "old .xls"},
		{text: "<html><table>", want: "a web page"},
		{text: good, opts: options{datasets.Categorical("z")}, want: `--categorical names "z"`},
		{text: "PK\x03\x04rest", want: "save the table as CSV"},
		{text: "x\x00,\x00y\x00", want: "--encoding utf-16le"},
		{text: "x,y\n1,\xe9", opts: options{datasets.Encoding("shift_jis")}, want: "line 2 is not valid in the stated encoding"},
		{text: gzipped(t, good)[:20], want: "decompressing the data: unexpected EOF"},
		{text: good, opts: options{datasets.Target("z")}, want: `--target names "z", but the columns are "x", "c", "y"`},
		{text: "size,class\n1,a", opts: options{datasets.Target("calss")}, want: `did you mean "class"?`},
		{text: good, opts: options{datasets.Weight("z")}, want: `--weight names "z"`},
		{text: good, opts: options{datasets.Weight("c")}, want: `line 2, column "c": "p" is not a number; --weight`},
		{text: good + "-1,p,a", opts: options{datasets.Weight("x")}, want: `line 5, column "x": "-1" is not a weight`},
		{text: good + ",p,a", opts: options{datasets.Weight("x")}, want: `line 5, column "x": "" is not a weight`},
		{text: "w,x,y\n0,1,a", opts: options{datasets.Weight("w")}, want: "weight of zero"},
		{text: good + "NA,p,a", opts: options{datasets.Group("x")}, want: `line 5, column "x": "NA" is missing`},
		{text: good, opts: options{datasets.Target("x"), datasets.Group("x")}, want: "both --target and --group"},
		{text: good, opts: options{datasets.Ignore("z")}, want: `--ignore names "z"`},
		{text: good, opts: options{datasets.Ignore("x", "c")}, want: "no features"},
		{text: good, opts: options{datasets.Target("x", "x")}, want: "twice"},
		{text: good, opts: options{datasets.Target("x"), datasets.Ignore("x")}, want: "both --target and --ignore"},
		{text: good, opts: options{datasets.Target("x", "y")}, want: "all must be numeric"},
		{text: good, opts: options{datasets.Target("x", "y"), datasets.WithTask(datasets.Classification)}, want: "takes one --target"},
		{text: good, opts: options{datasets.WithTask(datasets.Regression)}, want: `"a" is not a number`},
		{text: good, opts: options{datasets.WithTask("ranking")}, want: "--task"},
		{text: good, opts: options{datasets.Decimal(';')}, want: "--decimal"},
		{text: good, opts: options{datasets.Delimiter('"')}, want: "--delimiter"},
		{text: good, opts: options{datasets.Encoding("morse")}, want: "--encoding"},
		{text: good, opts: options{datasets.WithLimits(datasets.Limits{})}, want: "must be positive"},
		{text: gzipped(t, strings.Repeat(good, 100)), opts: limit(func(l *datasets.Limits) { l.Bytes = 500 }), want: "--limit bytes=N"},
		{text: good, opts: limit(func(l *datasets.Limits) { l.Line = 4 }), want: "--limit line=N"},
		{text: good, opts: limit(func(l *datasets.Limits) { l.Columns = 2 }), want: "--limit columns=N"},
		{text: good, opts: limit(func(l *datasets.Limits) { l.Cells = 8 }), want: "--limit cells=N"},
		{text: good, opts: limit(func(l *datasets.Limits) { l.Categories = 1 }), want: "--limit categories=N"},
		{
			text: "@relation r\n@attribute x {a,b,c}",
			opts: limit(func(l *datasets.Limits) { l.Cells, l.Categories = 20, 2 }), want: "declared value",
		},
		{
			text: "@relation r\n@attribute x real\n@attribute y real\n@data\n{}\n{}",
			opts: limit(func(l *datasets.Limits) { l.Cells = 3 }), want: "--limit cells=N",
		},
	} {
		_, err := datasets.Read(strings.NewReader(c.text), c.opts...)
		assert.ErrorContains(t, err, c.want, "%q", c.text)
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trial.v2.csv.gz")
	_, err := datasets.ReadFile(path)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte(gzipped(t, "x,y\n1,a\n")), 0o600))
	table, err := datasets.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "trial.v2", table.Name)

	_, err = datasets.ReadFile(path, datasets.Target("z"))
	require.ErrorContains(t, err, path)
}

func TestLoad(t *testing.T) {
	shapes := map[string][3]int{"iris": {150, 4, 3}, "wine": {178, 13, 3}, "wdbc": {569, 30, 2}, "diabetes": {442, 10, 0}}
	require.Len(t, datasets.Embedded(), len(shapes))
	for _, name := range datasets.Embedded() {
		table, err := datasets.Load(name)
		require.NoError(t, err)
		assert.Equal(t, name, table.Name)
		assert.Equal(t, shapes[name], [3]int{table.Rows(), len(table.Features), len(table.Classes())})
		assert.Empty(t, table.Notes)
	}
	_, err := datasets.Load("Iris")
	require.ErrorContains(t, err, `"iris", "wine"`)
}
