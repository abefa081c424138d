package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

func TestPredictKeepsColumnsAndWritesAFile(t *testing.T) {
	s := newShell(t)
	s.write("d.csv", "x,y\n"+strings.Repeat("0,low\n9,high\n", 5))
	s.run("train d.csv --model htsk --out m.json")
	const rows = 9000 // several blocks
	s.write("new.csv", tableOf("x,id", rows, func(i int) string { return fmt.Sprintf("%d,%05d", i%2*9, i) }))
	want := tableOf("id,x,prediction", rows, func(i int) string { return fmt.Sprintf("%05d,%s", i, []string{"0,low", "9,high"}[i%2]) })
	assert.Equal(t, want, s.run("predict m.json new.csv --keep id --keep x"))

	assert.Empty(t, s.run("predict m.json new.csv --keep id --proba --out p.csv"))
	assert.Equal(t, object{"file": "p.csv", "rows": float64(rows)}, s.json("predict m.json new.csv --keep id --keep x --out p.csv"))
	assert.Equal(t, want, s.read("p.csv"))

	s.stdin = "id,x\n=1+1,0\n,9\n"
	assert.Equal(t, "id,prediction\n'=1+1,low\n,high\n", s.run("predict m.json - --keep id"))
	assert.Equal(t, object{"id": []any{"=1+1", ""}, "prediction": []any{"low", "high"}}, s.json("predict m.json - --keep id")["columns"])

	s.stdin = s.read("new.csv") + "oops,last\n"
	s.write("ids.csv", "id\n1\n")
	s.write("checked.csv", "prediction,remark\nlow,sure\n")
	for flags, message := range map[string]string{
		"- --keep id --keep x --out p.csv":    "oops",
		"new.csv --out checked.csv":           "not a file of such predictions",
		"new.csv --keep id --out ids.csv":     "not a file of such predictions",
		"new.csv --out new.csv":               "would replace the input",
		"new.csv --out p.xlsx":                "not xlsx",
		"new.csv --keep id --keep id":         "two columns",
		"new.csv --keep prediction":           "two columns",
		"new.csv --keep ID --out another.csv": `--keep`,
	} {
		stdout, stderr, code := s.try("predict m.json " + flags)
		assert.NotZero(t, code, flags)
		assert.Empty(t, stdout, flags)
		assert.Contains(t, stderr, message, flags)
	}
	assert.Equal(t, want, s.read("p.csv"))
	assert.Len(t, testkit.Must(os.ReadDir("."))(t), 6, "nothing is left of a failed run")
}

func TestPredictSpellsDatesAndDurations(t *testing.T) {
	s := newShell(t)
	s.write("d.csv", tableOf("x,due,took,cost", 25, func(i int) string { return fmt.Sprintf("%d,%d.03.2024,%d:30,%d.5", i, i+1, i+1, i) }))
	s.stdin = "x\n24\n"
	const train = "train d.csv --model tsk --rules 1 --least-squares --ridge 1e-9 --out m.json "
	s.run(train + "--target due --ignore took --ignore cost")
	assert.Equal(t, "prediction\n2024-03-25\n", s.run("predict m.json -"))

	s.run(train + "--target due --target took --target cost")
	assert.Regexp(t, `^due,took,cost\n2024-03-25,25:30:00,24\.[45]\d*\n$`, s.run("predict m.json -"))
	columns := s.json("predict m.json -")["columns"].(object)
	assert.Subset(t, columns, object{"due": []any{"2024-03-25"}, "took": []any{"25:30:00"}})
	assert.InDeltaSlice(t, []float64{24.5}, columns["cost"], 1e-6)
}
