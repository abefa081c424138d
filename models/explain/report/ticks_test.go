package report

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestAReportOfNanosecondTimestamps(t *testing.T) {
	data := testkit.Must(datasets.Read(strings.NewReader(string(testkit.Must(os.ReadFile("testdata/epoch_ns.csv"))(t)))))(t)
	r := study(t, models.Auto(), data, data)
	assert.NotContains(t, html(t, r), "NaN")
	assert.Subset(t, texts(t, testkit.Must(r.Plot(Sets))(t)), []string{"counted from 1.7e+18", "0", "10000"})
}

// ramp returns a table whose feature and target both rise in even steps.
func ramp(unit datasets.Unit, start, step float64, distinct int) *datasets.Table {
	column := func(name string) []datasets.Column {
		c := datasets.Column{Field: datasets.Field{Name: name, Unit: unit}}
		for i := range 60 {
			c.Values = append(c.Values, start+step*float64(i%distinct))
		}
		return []datasets.Column{c}
	}
	return &datasets.Table{Features: column("x"), Targets: column("y")}
}

func TestEveryPlotTakesARangeThatIsNarrowBesideItsSize(t *testing.T) {
	for name, data := range map[string]*datasets.Table{
		"many values": ramp("", 1.7e18, 256, 60), "few values": ramp("", -1.7e18, 1024, 3), "fractions": ramp("", 1, 1e-11, 60),
		"no dates": ramp(datasets.Date, 1.7e18, 256, 60),
	} {
		t.Run(name, func(t *testing.T) {
			r := study(t, models.HTSK(), data, data)
			assert.NotRegexp(t, `NaN|Inf\b`, html(t, r))
			for _, kind := range []Kind{Sets, Fit} {
				assert.Contains(t, strings.Join(texts(t, testkit.Must(r.Plot(kind))(t)), "|"), "counted from", kind)
			}
			assert.NotRegexp(t, `NaN|Inf\b`, html(t, study(t, models.HTSK(), data, data.Subset([]int{0}))))
		})
	}
}

func TestAxesShowDatesAndDurations(t *testing.T) {
	for _, c := range []struct {
		data *datasets.Table
		want []string
	}{
		{ramp(datasets.Date, 19723, 20, 60), []string{"2025", "2026"}},
		{ramp(datasets.Date, 19723, 3, 60), []string{"2024-03", "2024-05"}},
		{ramp(datasets.Date, 19723, 1.0/96, 60), []string{"2024-01-01", "06:00:00"}},
		{ramp(datasets.Duration, 0, 150, 60), []string{"1:00:00", "2:00:00"}},
	} {
		r := study(t, models.Linear(), c.data, c.data)
		assert.Subset(t, texts(t, testkit.Must(r.Plot(Sets, "x"))(t)), c.want)
		assert.Subset(t, texts(t, testkit.Must(r.Plot(Fit))(t)), c.want)
	}
}

func TestTheSetsShowMissingCells(t *testing.T) {
	number, category := ramp("", 0, 1, 60), ramp("", 0, 1, 3)
	category.Features[0].Levels = []string{"a", "b", "c"}
	for _, data := range []*datasets.Table{number, category} {
		for i := range 6 {
			data.Features[0].Values[i] = math.NaN()
		}
		assert.Contains(t, texts(t, testkit.Must(study(t, models.Auto(), data, data).Plot(Sets, "x"))(t)), "(missing)")
		assert.NotContains(t, texts(t, testkit.Must(study(t, models.HTSK(), data, data).Plot(Sets, "x"))(t)), "(missing)")
	}
}
