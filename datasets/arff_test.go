package datasets_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

const arffHeader = `% A comment.
@RELATION 'small trial'
@attribute 'leaf size' REAL [0, 9]
@attribute	grade{3, 1, NA}
@Attribute class { 'it\'s, so', plain, unused } % Another.
@data
`

func TestARFF(t *testing.T) {
	const want = "leaf size[0 1.5 NaN] grade{1,3,NA}[1 0 2] -> class{it's, so,plain}[0 1 1]"
	for name, rows := range map[string]string{
		"dense":  "0,3,\"it's, so\"\n\n% Between rows.\n1.5 , 1 , 'plain' % After one.\n?,NA,plain\n",
		"tabs":   "0\t3\t'it\\'s, so'\n1.5\t1\tplain\n?,\tNA,\tplain",
		"sparse": "{}\n{0 1.5, 1 1, 2 'plain'}\n{ 0 ?,1 NA,2 plain }\n",
	} {
		table := read(t, arffHeader+rows)
		assert.Equal(t, want, show(table), name)
		assert.Empty(t, table.Notes, name)
	}
}

func TestARFFNominalTargetAsNumbers(t *testing.T) {
	text := arffHeader + "1,3,plain\n2,1,plain"
	assert.Equal(t, datasets.Classification, read(t, text, datasets.Target("grade")).Task())
	table := read(t, text, datasets.Target("grade"), datasets.WithTask(datasets.Regression))
	assert.Equal(t, []float64{3, 1}, table.Targets[0].Values)
}

func TestARFFErrors(t *testing.T) {
	for text, want := range map[string]string{
		arffHeader:                             "no rows",
		arffHeader + "1,3":                     "line 7: the row has 2 values",
		arffHeader + "1,2,plain":               `line 7: "2" is not among the values declared for column "grade"`,
		arffHeader + "big,3,plain":             `line 7, column "leaf size": "big" is not a number`,
		arffHeader + "1,3,'plain":              "unclosed",
		arffHeader + "{3 1}":                   `index "3"`,
		arffHeader + "{1 1, 1 3}":              `index "1"`,
		arffHeader + "{0 1":                    "no closing brace",
		arffHeader + "{0 1}, {5}":              "row weights",
		"@relation r\n@attribute x real":       "@data",
		"@relation r\n@data":                   "no @attribute",
		"@relation r\n1,2":                     "line 2",
		"@relation r\n@attribute x {a, b":      "no closing brace",
		"@relation r\n@attribute x relational": `the type "relational"`,
	} {
		_, err := datasets.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestARFFSeparatorsAsWekaReadsThem(t *testing.T) {
	const header = "@relation r\n@attribute a numeric\n@attribute b {p q}\n@attribute y {no, not sure}\n@data\n"
	for name, rows := range map[string]string{
		"spaces":           "0 p no\n1.5  q  'not sure'",
		"trailing commas":  "0,p,no,\n1.5,q,'not sure', , % So.",
		"mixed":            "0 p,no\n1.5 , q\t'not sure'",
		"unquoted spaces":  "0,p,no\n1.5,q,not sure,",
		"sparse by spaces": "{}\n{0 1.5 1 q 2 'not sure'}",
	} {
		assert.Equal(t, "a[0 1.5] b{p,q}[0 1] -> y{no,not sure}[0 1]", show(read(t, header+rows)), name)
	}
}
