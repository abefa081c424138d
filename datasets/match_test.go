package datasets_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func TestWithSchema(t *testing.T) {
	const (
		named      = "mass,coat,kind\n4,long,2\n5,short,7\n6,long,2"
		single     = "mass,kind\n4,2\n5,7"
		labelFirst = "2,0.5,4\n7,1.5,5"
	)
	for name, c := range map[string]struct {
		training, text, want, note, err string
		opts                            options
	}{
		"any order, extras unread": {
			training: named, text: "junk,coat,mass\nInf,short,1\n3,long,2", want: "mass[1 2] coat{long,short}[1 0] ->",
		},
		"unlabelled rows stay": {
			training: named, text: "mass,coat,kind\n1,long,\n2,long,7.0", want: "mass[1 2] coat{long,short}[0 0] -> kind{2,7}[NaN 1]",
		},
		"empty columns stay": {
			training: named, text: "mass,coat,kind\n,,2", want: "mass[NaN] coat{long,short}[NaN] -> kind{2,7}[0]", note: "missing in every row",
		},
		"unseen category": {
			training: named, text: "mass,coat\n1,9", want: "mass[1] coat{long,short}[NaN] ->", note: "treated as missing",
		},
		"title":       {training: named, text: "New pets\nmass,coat\n1,long", want: "mass[1] coat{long,short}[0] ->", note: "above the table"},
		"one feature": {training: single, text: "mass\n1.5\n2", want: "mass[1.5 2] ->"},
		"no header":   {training: named, text: "1,short", want: "mass[1] coat{long,short}[1] ->", note: "no header"},
		"no header, with target": {
			training: named, text: ",short,7\n1,long,2", want: "mass[NaN 1] coat{long,short}[1 0] -> kind{2,7}[1 0]", note: "no header",
		},
		"label first, as in training": {
			training: labelFirst, opts: options{datasets.Target("x1")}, text: "7,8,9", want: "x2[8] x3[9] -> x1{2,7}[1]",
		},
		"label first, now absent": {
			training: labelFirst, opts: options{datasets.Target("x1")}, text: "8,9", want: "x2[8] x3[9] ->", note: "no header",
		},
		"ignored column, no target": {
			training: "1,0.5,2\n2,1.5,7", opts: options{datasets.Ignore("x1")}, text: "3,2.5", want: "x2[2.5] ->",
		},
		"absent feature":       {training: named, text: "Mass,coat\n1,long", err: `lacks 1 required column: "mass"; it has "Mass", "coat"; should "Mass" be named "mass"?`},
		"word for a number":    {training: named, text: "mass,coat\nheavy,long", err: `line 2, column "mass": "heavy" is not a number`},
		"wrong width":          {training: named, text: "1,2,3,4", err: "no header and 4 columns"},
		"lone decimal commas":  {training: single, text: "mass\n1,5\n2,5", err: "--delimiter"},
		"nothing but a header": {training: named, text: "mass,coat", err: "no rows"},
	} {
		t.Run(name, func(t *testing.T) {
			schema := read(t, c.training, append(c.opts, datasets.WithTask(datasets.Classification))...).Schema()
			table, err := datasets.Read(strings.NewReader(c.text), datasets.WithSchema(schema))
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, show(table))
			assertNote(t, table, c.note)
		})
	}
}
