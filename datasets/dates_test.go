package datasets_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// cells returns a file whose column x holds the cells, beside a numeric target.
func cells(x ...string) string { return "x\ty\n" + strings.Join(x, "\t0.5\n") + "\t0.5\n" }

func shown(c datasets.Column) (texts []string) {
	for _, v := range c.Values {
		texts = append(texts, c.Format(v))
	}
	return texts
}

func TestDatesAndDurationsBecomeNumbers(t *testing.T) {
	for _, c := range []struct {
		unit  datasets.Unit
		value float64
		cells []string
	}{
		{datasets.Date, 19753, []string{
			"2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.1.2024", "01-31-2024", "31/1/24", "31.01.24",
			"31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan. 2024", "2024-01-31 00:00:00",
		}},
		{datasets.Date, 19753.75, []string{
			"2024-01-31 18:00:00", "2024-01-31T18:00:00.000Z", "2024-01-31T19:00:00+01:00", "2024-01-31 13:00:00 -0500",
			"2024-01-31 18:00:00 UTC", "1/31/2024 6:00 PM", "31.01.2024, 18:00",
		}},
		{datasets.Date, 19967, []string{"Sept 2024"}},
		{datasets.Date, -1, []string{"1969-12-31"}},
		{datasets.Duration, 47100, []string{"13:05", "13:05:00", "1:05 pm"}},
		{datasets.Duration, 360061.5, []string{"100:01:01.5"}},
		{datasets.Duration, -5400, []string{"-1:30"}},
	} {
		for _, cell := range c.cells {
			x := read(t, cells(cell, cell)).Features[0]
			assert.Equal(t, c.unit, x.Unit, cell)
			assert.Equal(t, []float64{c.value, c.value}, x.Values, cell)
		}
	}
	for _, cell := range []string{"1.2.10", "2010-11", "1.5/10", "2023-02-29", "16:9", "1:100", "May", "2 Marks 2024"} {
		assert.Equal(t, []string{cell}, read(t, cells(cell, cell)).Features[0].Levels)
	}
}

func TestDatesMayOutnumberTheLimitOnCategories(t *testing.T) {
	var days []string
	for i := range 3000 {
		days = append(days, time.Date(2020, 1, 1+i/2, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	table := read(t, cells(days...))
	assert.Equal(t, days, shown(table.Features[0]))
	assertNote(t, table, `column "x" was read as dates`)
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	trained := func(cell string) options { return options{datasets.WithSchema(read(t, cells(cell)).Schema())} }
	for name, c := range map[string]struct {
		text, want, err string
		opts            options
	}{
		"a later day":        {text: cells("01/02/2024", "13/02/2024"), want: "2024-02-01"},
		"a later month":      {text: cells("01/02/2024", "02/13/2024"), want: "2024-01-02"},
		"the same both ways": {text: cells("02/02/2024"), want: "2024-02-02"},
		"an option":          {text: cells("01/02/2024"), opts: options{datasets.Dates(datasets.MonthFirst)}, want: "2024-01-02"},
		"the schema":         {text: cells("01/02/2024"), opts: trained("31/01/2024"), want: "2024-02-01"},
		"its own order":      {text: cells("01/02/2024", "01/31/2024"), opts: trained("31/01/2024"), want: "2024-01-02"},
		"no header":          {text: "2024-01-31,p,a\n2024-02-01,q,b\n2024-02-02,q,b", want: "2024-01-31"},
		"in doubt":           {text: cells("01/02/2024", "03/04/2024"), err: `line 2, column "x": "01/02/2024" could have the day or the month first; give --dates dmy`},
		"trained on ISO":     {text: cells("01/02/2024"), opts: trained("2024-01-31"), err: "--dates dmy"},
		"both orders":        {text: cells("13/02/2024", "02/13/2024"), err: `line 3, column "x": "02/13/2024" is not a date if the order is dmy, as on line 2`},
		"a stray word":       {text: cells("2024-01-31", "2024-02-01", "soon"), err: `line 4, column "x": "soon" is not a date`},
		"a serial number":    {text: cells("45322"), opts: trained("2024-01-31"), err: `"45322" is not a date`},
		"minutes or hours":   {text: cells("59:30", "1:02:10"), err: "write all as h:mm:ss"},
		"a wrong option":     {text: cells("1"), opts: options{datasets.Dates("ymd")}, err: "--dates"},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := datasets.Read(strings.NewReader(c.text), c.opts...)
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, shown(table.Features[0])[0])
		})
	}
}

func TestDatesAsTargetsAndCategories(t *testing.T) {
	text := "day,size\n" + strings.Repeat("2024-01-31,1\n2024-02-01,2\n", 5)
	target := read(t, text, datasets.Target("day"))
	assert.Equal(t, datasets.Regression, target.Task())
	assert.Equal(t, datasets.Date, target.Targets[0].Unit)

	days := []string{"2024-01-31", "2024-02-01"}
	assert.Equal(t, days, read(t, text, datasets.Target("day"), datasets.WithTask(datasets.Classification)).Classes())
	assert.Equal(t, []datasets.Field{{Name: "day", Levels: days}}, read(t, text, datasets.Categorical("day")).Schema().Features)

	arff := read(t, "@relation r\n@attribute day date 'yyyy-MM-dd'\n@attribute y real\n@data\n2024-01-31,0.5")
	assert.Equal(t, "day[19753] -> y[0.5]", show(arff))
}

func TestASchemaKeepsItsDatesAsCategoriesAndItsCodesAsNumbers(t *testing.T) {
	schema := datasets.Schema{Features: []datasets.Field{{Name: "day", Levels: []string{"2024-01-31", "2024-02-01"}}, {Name: "zip"}}}
	const text, want = "day,zip,y\n2024-02-01,02134,a\n2024-01-31,02134,a", "day{2024-01-31,2024-02-01}[1 0] zip[2134 2134] ->"
	assert.Equal(t, want, show(read(t, text, datasets.WithSchema(schema))))
	conformed, err := read(t, text).Conform(schema)
	require.NoError(t, err)
	assert.Equal(t, want, show(conformed))

	_, err = read(t, text).Conform(datasets.Schema{Features: []datasets.Field{{Name: "day", Unit: datasets.Duration}}})
	assert.ErrorContains(t, err, `column "day" is made of dates, but should be made of durations`)
}

func TestRecordsTakeDatesAndDurations(t *testing.T) {
	schema := read(t, "day,lap,y\n31/01/2024,1:30,a").Schema()
	table, err := datasets.FromRecords(schema,
		map[string]any{"day": "01/02/2024", "lap": "26:00:30"},
		map[string]any{"day": time.Date(2024, 1, 31, 19, 0, 0, 0, time.FixedZone("", 3600)), "lap": 90 * time.Second},
		map[string]any{"day": "NA", "lap": nil})
	require.NoError(t, err)
	assert.Equal(t, "day[19754 19753.75 NaN] lap[93630 90 NaN] ->", show(table))

	_, err = datasets.FromRecords(schema, map[string]any{"day": time.Second, "lap": nil})
	assert.ErrorContains(t, err, fmt.Sprintf("has the %T", time.Second))
}
