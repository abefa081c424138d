package datasets_test

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// check runs a property with a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}

func TestEveryDialectReadsBackExactly(t *testing.T) {
	check(t, func(t *rapid.T) {
		delimiter := rapid.SampledFrom([]string{",", ";", "\t", "|"}).Draw(t, "delimiter")
		mark := rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending")
		// The first row shows the decimal mark, which the others might not.
		x, labels := [][]float64{{0.5}}, []string{"first"}
		for range rapid.IntRange(0, 20).Draw(t, "rows") {
			x = append(x, []float64{rapid.Float64Range(-1e300, 1e300).Draw(t, "x")})
			labels = append(labels, rapid.StringMatching(`[a-cé][a-c,;|" ]{0,4}[a-c]`).Draw(t, "label"))
		}
		text := "x1" + delimiter + "class" + ending
		for i, label := range labels {
			number := strings.Replace(strconv.FormatFloat(x[i][0], 'g', -1, 64), ".", mark, 1)
			text += fmt.Sprintf(`"%s"%s"%s"%s`, number, delimiter, strings.ReplaceAll(label, `"`, `""`), ending)
		}
		want, err := datasets.FromLabels(x, labels)
		require.NoError(t, err)
		got, err := datasets.Read(strings.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, show(want), show(got))
	})
}

func TestAnyTextGivesAValidTableOrAnError(t *testing.T) {
	starts := []string{"", "mass,coat,kind\n", "1,2\n", "@relation r\n@attribute ", arffHeader}
	pieces := []string{
		",", ",", ",", "\n", "\n", ";", "\t", " ", `"`, "'", "{", "}", "%", "?", `\`, "\xff",
		"0", "1", "3", "2.5", "1,234", "NA", "Inf", "mass", "long", "plain", "x1", "sep=", "@data", " real\n",
	}
	check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(starts).Draw(t, "start") + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "rest"), "")
		for _, opt := range (options{nil, datasets.Header(true), datasets.Header(false), datasets.WithSchema(pets().Schema())}) {
			if table, err := datasets.Read(strings.NewReader(text), opt); err == nil {
				require.NoError(t, table.Validate())
			}
		}
	})
}
