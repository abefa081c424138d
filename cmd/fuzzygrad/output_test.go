package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const brief = " --model htsk --rules 1 --epochs 1"

func TestOutSparesOtherFiles(t *testing.T) {
	s := trainOnPlots(t)
	const notes = `{"about": "fuzzygrad-model"}`
	s.write("notes.json", notes)
	s.write("book.xlsx", notes)
	for _, command := range []string{"train iris", "tune iris --grid rules=1,2", "distill iris", "import m.fis"} {
		for out, want := range map[string]string{
			"notes.json": "not a fuzzygrad model", "book.xlsx": "not xlsx", "new.CSV": "not csv", "new.onnx": "fuzzygrad export",
		} {
			_, stderr, code := s.try(command + " --out " + out)
			assert.Equal(t, 2, code, command)
			assert.Contains(t, stderr, want, command)
		}
	}
	for _, line := range []string{"report m.json plots.csv --out r.pdf", "export m.json --format onnx --out book.xlsx"} {
		_, _, code := s.try(line)
		assert.Equal(t, 2, code, line)
	}
	assert.Equal(t, []string{notes, notes}, []string{s.read("notes.json"), s.read("book.xlsx")})

	s.write("index.html", notes)
	_, stderr, _ := s.try("report m.json plots.csv --out index.html")
	assert.Contains(t, stderr, "not a fuzzygrad report")
	assert.Equal(t, notes, s.read("index.html"))
	for range 2 {
		s.run("report m.json plots.csv --out own.htm")
	}

	s.write("empty", "")
	for _, out := range []string{"empty", "m.json"} {
		assert.Equal(t, out, s.json("train iris --out " + out + brief)["file"])
	}
}

func TestJSONShapes(t *testing.T) {
	s := trainOnPlots(t)
	assert.NotContains(t, s.run("rules m.json plots.csv --trends 0 --json"), "null")
	assert.Contains(t, s.json("explain m.json plots.csv")["effects"].(object)["x"], "y")
	result := s.json("distill iris --holdout 0.3 --rules 2 --epochs 2")
	assert.NotContains(t, result, "file")
	assert.NotContains(t, result[result["kept"].(string)], "accuracy_std")
}

func TestAbsentValuesAndRowsAreWarnedOf(t *testing.T) {
	s := trainOnPlots(t)
	many := strings.Repeat(",clay,1\n", 5000)
	for rows, want := range map[string]string{
		many:                                     `column "x" was missing in every row`,
		"0,clay,1\n" + many:                      "",
		",,\n0,clay,1\n":                         "line 2 was blank",
		"0,clay,1\n,,\n" + many + "\n0,clay,1\n": "lines 3, 5004 were blank",
		"0,\"clay\n\",1\n0,clay,1\n,,\n":         "",
	} {
		s.stdin = "x,soil,y\n" + rows
		for _, line := range []string{"predict m.json -", "eval m.json -"} {
			_, stderr, code := s.try(line)
			assert.Zero(t, code, stderr)
			assert.Contains(t, stderr, want, line)
			assert.Equal(t, want != "", strings.Contains(stderr, "every row") || strings.Contains(stderr, "blank"), stderr)
			assert.Equal(t, strings.Contains(rows, many), strings.Contains(stderr, `missing cells of "x" (5000 rows)`), stderr)
		}
	}
}

func TestLikelyMistakesInTrainingAreWarnedOf(t *testing.T) {
	s := newShell(t)
	visits, rare := "patient,x,age\n", "x,y\n"+strings.Repeat("0,common\n1,common\n", 30)+"0,rare\n"
	for i := range 72 {
		visits += fmt.Sprintf("p%d,%d.5,%d\n", i/3, i%7, 20+i%12)
	}
	s.write("visits.csv", visits)
	s.write("rare.csv", rare)
	for _, c := range []struct{ data, flags, want, cure string }{
		{"visits.csv", "", "give --task classification", " --task regression"},
		{"visits.csv", "", "give --group or --ignore", " --group patient"},
		{"visits.csv", " --test ./visits.csv", "--test names the training data", " --holdout 0.5"},
		{"rare.csv", " --epochs 100", `recall is 0 for "rare" in the training rows; try --positive CLASS with --recall 0.8`, " --class-weight balanced"},
	} {
		_, stderr, _ := s.try("train " + c.data + brief + c.flags)
		assert.Contains(t, stderr, c.want)
		_, stderr, code := s.try("train " + c.data + brief + c.cure)
		assert.Zero(t, code, stderr)
		assert.NotContains(t, stderr, c.want)
	}
}

func TestAModelTooLargeToOpenGetsAWarning(t *testing.T) {
	s := newShell(t)
	s.write("m.json", "")
	require.NoError(t, os.Truncate("m.json", 250_000_000))
	assert.Empty(t, sizeNotes("m.json"))
	require.NoError(t, os.Truncate("m.json", 250_000_001))
	assert.Equal(t, []string{"the file is so large that other commands need --limit bytes=2000000000 to open it"}, sizeNotes("m.json"))
}
