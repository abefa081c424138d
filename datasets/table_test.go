package datasets_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func TestClassesAndLabels(t *testing.T) {
	table := pets()
	table.Targets[0].Values[1] = math.NaN()
	assert.Equal(t, datasets.Classification, table.Task())
	assert.Equal(t, datasets.Classification, table.Schema().Task())
	assert.Equal(t, []string{"cat", "dog"}, table.Classes())
	assert.Equal(t, []int{0, -1, 1}, table.Labels())

	table.Targets = columns(numeric("age", 1, 2, 3))
	assert.Equal(t, datasets.Regression, table.Task())
	assert.Equal(t, datasets.Regression, table.Schema().Task())
	assert.Nil(t, table.Classes())
	assert.Nil(t, table.Labels())
}

func TestCopiesShareNothing(t *testing.T) {
	table := pets()
	table.Notes = []string{"about the file"}
	table.Schema().Targets[0].Levels[0] = "changed"
	subset := table.Subset([]int{2, 2})
	assert.Equal(t, "mass[30 30] coat{long,short}[1 1] -> kind{cat,dog}[1 1]", show(subset))
	assert.Empty(t, subset.Notes)

	subset.Features[0].Values = append(subset.Features[0].Values, 7)
	assert.Equal(t, []float64{1, 1}, subset.Features[1].Values, "appending must not reach the next column")
	subset.Features[1].Values[0], subset.Features[1].Levels[0] = 0, "changed"
	assert.Equal(t, show(pets()), show(table))
}

func TestAFailedSubsetCarriesItsError(t *testing.T) {
	ragged, unweighed := pets(), pets()
	ragged.Targets[0].Values, unweighed.Weights = []float64{0, 0, 1, math.NaN()}, []float64{1}
	for want, failed := range map[string]*datasets.Table{
		"the index 3, given to Subset, is out of range for a table of 3 rows": pets().Subset([]int{0, 3}),
		"the index -1":             pets().Subset([]int{-1}),
		"a table of 0 rows":        new(datasets.Table).Subset([]int{0}),
		"the table is nil":         (*datasets.Table)(nil).Subset([]int{0}),
		`column "kind" has 4 rows`: ragged.Complete(),
		"3 rows, but 1 weight":     unweighed.Subset([]int{2}),
	} {
		assert.Zero(t, failed.Rows(), want)
		_, conformErr := failed.Conform(pets().Schema())
		_, relabelErr := failed.Relabel(nil)
		_, addErr := failed.WithValues("y", nil)
		for _, err := range []error{failed.Validate(), failed.Subset(nil).Validate(), failed.Complete().Validate(), conformErr, relabelErr, addErr} {
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestNilAndZeroTablesAreEmpty(t *testing.T) {
	for _, table := range []*datasets.Table{nil, {}} {
		assert.Zero(t, table.Rows())
		assert.Equal(t, datasets.Regression, table.Task())
		assert.Nil(t, table.Classes())
		assert.Nil(t, table.Labels())
		assert.Zero(t, table.Schema())
		assert.Equal(t, "0 rows; no target; 0 numeric features", table.Describe())
		assert.Error(t, table.Complete().Validate())
	}
}

func TestKeptTextFollowsItsRows(t *testing.T) {
	const text = "id,,x,y\n007,,1.50,a\n008,,2,\n,,NA,b\n"
	table := read(t, text, datasets.Keep("id"), datasets.Ignore("id"), datasets.Keep("x", "id"))
	assert.Equal(t, "x[1.5 NaN] -> y{a,b}[0 1]", show(table))
	assert.Equal(t, map[string][]string{"id": {"007", ""}, "x": {"1.50", "NA"}}, table.Kept)
	assert.Equal(t, []string{"", "007"}, table.Subset([]int{1, 0}).Kept["id"])
	conformed, err := table.Conform(table.Schema())
	require.NoError(t, err)
	relabelled, err := table.Relabel(nil)
	require.NoError(t, err)
	assert.Equal(t, table.Kept, conformed.Kept)
	assert.Equal(t, table.Kept, relabelled.Kept)
	assert.Equal(t, []string{"id"}, relabelled.Ignored)

	later := datasets.WithSchema(table.Schema())
	assert.Equal(t, map[string][]string{"id": {"007", "008", ""}}, read(t, text, later, datasets.Keep("id")).Kept)
	assert.Nil(t, read(t, text, later).Kept)
	_, err = datasets.Read(strings.NewReader(text), later, datasets.Keep("ID"))
	require.ErrorContains(t, err, `--keep names "ID"`)

	var ids []string
	for block, err := range datasets.Blocks(strings.NewReader("id,x\n"+strings.Repeat("01,1\n02,2\n", 3000)), table.Schema(), datasets.Keep("id")) {
		require.NoError(t, err)
		require.NoError(t, block.Validate())
		ids = append(ids, block.Kept["id"]...)
	}
	assert.Equal(t, slices.Repeat([]string{"01", "02"}, 3000), ids)
}

func TestARegressionHasNoCategoricalTarget(t *testing.T) {
	for _, regression := range []datasets.Option{datasets.WithTask(datasets.Regression), datasets.Target("y", "z")} {
		_, err := datasets.Read(strings.NewReader("x,y,z\n1,2,3\n4,5,6"), regression, datasets.Categorical("z"))
		assert.ErrorContains(t, err, `--categorical names the target "z"`)
	}
}

func TestANamelessFeatureIsNoWeight(t *testing.T) {
	table := read(t, "2\n3", datasets.WithSchema(datasets.Schema{Features: []datasets.Field{{}}}))
	assert.Nil(t, table.Weights)
	assert.Nil(t, table.Groups)
}

func TestComplete(t *testing.T) {
	assert.Equal(t, "mass[4 30] coat{long,short}[1 1] -> kind{cat,dog}[0 1]", show(pets().Complete()))
}

func TestWeightsAndGroupsFollowTheirRows(t *testing.T) {
	table := read(t, "x,y,w,who\n1,a,2,Al\n2,,9,Al\n,b,0,Bo\n4,b,0.5,Cy", datasets.Weight("w"), datasets.Group("who"))
	assert.Equal(t, "x[1 NaN 4] -> y{a,b}[0 1 1]", show(table))
	conformed, err := table.Conform(table.Schema())
	require.NoError(t, err)
	relabelled, err := table.Relabel(map[string]string{"a": "c"})
	require.NoError(t, err)
	for _, same := range []*datasets.Table{table, conformed, relabelled} {
		assert.Equal(t, []float64{2, 0, 0.5}, same.Weights)
		assert.Equal(t, []string{"Al", "Bo", "Cy"}, same.Groups)
	}
	assert.Equal(t, []float64{2, 0.5}, table.Complete().Weights)
	assert.Equal(t, []string{"Cy", "Al"}, table.Subset([]int{2, 0}).Groups)
	assert.Nil(t, pets().Subset([]int{0}).Weights)

	later := options{datasets.WithSchema(table.Schema()), datasets.Weight("w")}
	assert.Equal(t, []float64{3}, read(t, "w,x\n3,1", later...).Weights)
	assertNote(t, read(t, "x\n1", later...), "the rows count equally")
}

func TestRelabel(t *testing.T) {
	table, err := datasets.FromLabels([][]float64{{1}, {2}, {3}, {4}, {5}}, []string{"4", "0", "2", "1", ""})
	require.NoError(t, err)
	merged, err := table.Relabel(map[string]string{"1": "1-3", "2": "1-3"})
	require.NoError(t, err)
	assert.Equal(t, "x1[1 2 3 4 5] -> class{0,1-3,4}[2 0 1 1 NaN]", show(merged))
	assert.Equal(t, []string{"0", "1", "2", "4"}, table.Classes())

	_, err = table.Relabel(map[string]string{"9": "0"})
	require.ErrorContains(t, err, `cannot relabel "9"`)
	_, err = table.Relabel(map[string]string{"0": ""})
	require.ErrorContains(t, err, "label is empty")
	table.Targets = nil
	_, err = table.Relabel(nil)
	require.ErrorContains(t, err, "no classes")
}

func TestValidate(t *testing.T) {
	require.NoError(t, pets().Validate())
	require.ErrorContains(t, (*datasets.Table)(nil).Validate(), "nil")
	x := numeric("x", 1, 2)
	for want, table := range map[string]datasets.Table{
		"no features":                 {Targets: columns(x)},
		"2 rows, but 1 weight":        {Features: columns(x), Weights: []float64{1}},
		"2 rows, but 1 group key":     {Features: columns(x), Groups: []string{"a"}},
		`but 1 kept cell of "id"`:     {Features: columns(x), Kept: map[string][]string{"id": {"a"}}},
		"row 2 has the weight -1":     {Features: columns(x), Weights: []float64{1, -1}},
		"row 1 has the weight NaN":    {Features: columns(x), Weights: []float64{math.NaN(), 1}},
		"row 1 has the weight +Inf":   {Features: columns(x), Weights: []float64{math.Inf(1), 1}},
		"a weight of zero":            {Features: columns(x), Weights: []float64{0, 0}},
		"too large to add up":         {Features: columns(x), Weights: []float64{1e308, 1e308}},
		"no rows":                     {Features: columns(numeric("x"))},
		`column "y" has 1 row`:        {Features: columns(x), Targets: columns(numeric("y", 1))},
		`two columns are named "x"`:   {Features: columns(x), Targets: columns(x)},
		`the level "a" twice`:         {Features: columns(categorical("c", "a,a", 0))},
		`row 2, column "x": the`:      {Features: columns(numeric("x", 0, math.Inf(-1)))},
		"2 is not an index":           {Features: columns(categorical("c", "a,b", 2))},
		"-1 is not an index":          {Features: columns(categorical("c", "a,b", -1))},
		"0.5 is not an index":         {Features: columns(categorical("c", "a,b", 0.5))},
		"targets must all be numeric": {Features: columns(x), Targets: columns(numeric("y", 1, 2), categorical("c", "a", 0, 0))},
	} {
		assert.ErrorContains(t, table.Validate(), want)
	}
}

func TestFromSlices(t *testing.T) {
	x := [][]float64{{1, 2}, {3, 4}}
	table, err := datasets.FromRows(x)
	require.NoError(t, err)
	assert.Equal(t, "x1[1 3] x2[2 4] ->", show(table))

	table, err = datasets.FromLabels(x, []string{"10", "9"})
	require.NoError(t, err)
	assert.Equal(t, "x1[1 3] x2[2 4] -> class{9,10}[1 0]", show(table))

	table, err = datasets.FromValues(x, []float64{5, 6}, []float64{7, 8})
	require.NoError(t, err)
	assert.Equal(t, "x1[1 3] x2[2 4] -> target1[5 6] target2[7 8]", show(table))

	_, err = datasets.FromRows(nil)
	require.ErrorContains(t, err, "no rows")
	_, err = datasets.FromRows([][]float64{{1, 2}, {3}})
	require.ErrorContains(t, err, "row 2 has 1 value")
	_, err = datasets.FromValues(x, []float64{1})
	require.ErrorContains(t, err, `column "target" has 1 row`)
	_, err = datasets.FromLabels(x, []string{"", ""})
	require.ErrorContains(t, err, "no levels")
}

func TestFromMatricesAndTensors(t *testing.T) {
	build := func(table *datasets.Table, err error) string {
		require.NoError(t, err)
		return show(table)
	}
	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	assert.Equal(t, "a[1 4] b[2 5] c[3 6] ->", build(datasets.FromMatrix(m, "a", "b", "c")))
	assert.Equal(t, "x1[1 2 3] x2[4 5 6] ->", build(datasets.FromMatrix(m.T())))

	x := tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{1, 2, 3, 4, 5, 6}))
	assert.Equal(t, "x1[1 4] x2[2 5] x3[3 6] ->", build(datasets.FromTensor(x)))
	view, err := x.Slice(nil, tensor.S(1, 3))
	require.NoError(t, err)
	assert.Equal(t, "x1[2 5] x2[3 6] ->", build(datasets.FromTensor(view)))
	require.NoError(t, x.T())
	assert.Equal(t, "x1[1 2 3] x2[4 5 6] ->", build(datasets.FromTensor(x)))
	for want, shape := range map[string]tensor.Shape{"x1[1 2] ->": {2, 1}, "x1[1] x2[2] ->": {1, 2}, "x1[1] ->": {1, 1}} {
		assert.Equal(t, want, build(datasets.FromTensor(tensor.New(tensor.WithShape(shape...), tensor.WithBacking([]float64{1, 2}[:shape.TotalSize()])))))
	}

	for want, bad := range map[string]tensor.Tensor{
		"nil": nil, "must be [rows, features]": tensor.New(tensor.WithBacking([]float64{1, 2})),
		"must hold float64": tensor.New(tensor.WithShape(2, 2), tensor.Of(tensor.Int)),
	} {
		_, err := datasets.FromTensor(bad)
		assert.ErrorContains(t, err, want)
	}
	_, err = datasets.FromMatrix(m, "a")
	require.ErrorContains(t, err, "3 columns, but 1 name")
	for _, empty := range []mat.Matrix{nil, (*mat.Dense)(nil), (*mat.VecDense)(nil), mat.Transpose{}} {
		_, err = datasets.FromMatrix(empty)
		assert.ErrorContains(t, err, "nil")
	}
}

func TestDescribe(t *testing.T) {
	table := read(t, "who,id,w,g,coat,x,y\nAl,1,1,p,long,1,0.5\nBo,2,2,p,long,2,1", datasets.Ignore("id"), datasets.Weight("w"), datasets.Group("g"))
	assert.Equal(t, `2 rows; regression of "y"; 2 features, 1 categorical ("coat"); weighted; 1 group; ignored "id", "who"`, table.Describe())
}

func TestConform(t *testing.T) {
	mass, coat := numeric("mass", 1, 2), categorical("coat", "short", 0, 0)
	const features = "mass[1 2] coat{long,short}[1 1] ->"
	for name, c := range map[string]struct {
		features, targets []datasets.Column
		want, note, err   string
	}{
		"reordered, with an extra": {features: columns(coat, numeric("id", 7, 8), mass), want: features},
		"feature held as a target": {features: columns(mass), targets: columns(coat), want: features},
		"unseen category": {
			features: columns(mass, categorical("coat", "curly,long,unused", 0, 1)),
			want:     "mass[1 2] coat{long,short}[NaN 0] ->", note: `1 row with a value not seen in training ("curly")`,
		},
		"unseen class": {
			features: columns(mass, coat), targets: columns(categorical("kind", "bat,dog", 0, 1)),
			want: features + " kind{cat,dog,bat}[2 1]", note: "never predicted",
		},
		"absent feature": {features: columns(mass), err: `lacks 1 required column: "coat"`},
		"wrong type":     {features: columns(mass, numeric("coat", 0, 1)), err: `"coat" is numeric, but should be categorical`},
		"invalid index":  {features: columns(mass, categorical("coat", "long", 0, 5)), err: "5 is not an index"},
	} {
		t.Run(name, func(t *testing.T) {
			table := &datasets.Table{Features: c.features, Targets: c.targets, Notes: []string{"about the file"}}
			before := show(table)
			got, err := table.Conform(pets().Schema())
			assert.Equal(t, before, show(table))
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, show(got))
			assertNote(t, got, c.note)
		})
	}
}

func TestLongNumbersAreLabelsBySpellingAlone(t *testing.T) {
	const one, other = "12345678901234567890", "12345678901234567891" // the same float64
	both := read(t, "x,y\n1,"+one+"\n2,"+other, datasets.WithTask(datasets.Classification))
	assert.Equal(t, []string{one, other}, both.Classes())

	schema := datasets.Schema{Features: []datasets.Field{{Name: "account", Levels: []string{one}}}}
	later := read(t, "account\n"+one+"\n"+other, datasets.WithSchema(schema))
	assert.Equal(t, "account{"+one+"}[0 NaN] ->", show(later))
	assertNote(t, later, "not seen in training")
}

func TestConformSharesValuesThatFit(t *testing.T) {
	table := pets()
	got, err := table.Conform(table.Schema())
	require.NoError(t, err)
	assert.Same(t, &table.Features[1].Values[0], &got.Features[1].Values[0])
	assert.Same(t, &table.Targets[0].Values[0], &got.Targets[0].Values[0])
}
