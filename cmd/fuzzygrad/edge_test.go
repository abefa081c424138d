package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func tableOf(header string, rows int, row func(i int) string) string {
	lines := []string{header}
	for i := range rows {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestTheDefaultsNeedNoScaling(t *testing.T) {
	s := newShell(t)
	s.stdin = tableOf("x,y", 60, func(i int) string {
		x := 250_000 + float64(i*i%61) + 0.25
		return fmt.Sprintf("%f,%f", x, 500+50*x)
	})
	assert.Greater(t, s.json("train - --holdout 0.25")["r2"], 0.99)
}

func TestAClassWithFewerRowsThanFolds(t *testing.T) {
	s := newShell(t)
	s.stdin = tableOf("x,y", 20, func(i int) string { return fmt.Sprintf("%d.5,c%d", i, i%2) }) + "30,rare\n31,rare\n"
	_, stderr, code := s.try("cv - --folds 5 --model htsk --epochs 2")
	assert.Zero(t, code)
	assert.Regexp(t, `warning: .*(rare.*folds|folds.*rare)`, stderr)
}

func TestHopelessFitsSayWhyAndSaveNothing(t *testing.T) {
	s := newShell(t)
	twelve := tableOf("a,b,c,d,e,f,g,h,i,j,k,l,y", 9, func(i int) string { return strings.Repeat(fmt.Sprint(i, ".5,"), 12) + "0.5" + fmt.Sprint(i) })
	for _, c := range []struct{ data, flags, want string }{
		{data: "x,y\n1,a\n2,a", want: "one class"},
		{data: "x,y\n", want: "no rows"},
		{data: "x,y\n1,a\n2,b", flags: "--ignore x", want: "no features"},
		{data: twelve, flags: "--model anfis --rules 4", want: "16,?777,?216 rules.*(EnhancedGrid|compact|htsk|k-means|KMeans)"},
		{data: twelve, flags: "--model adatsk --lr 1e30", want: `epoch \d+.*--lr`},
	} {
		s.stdin = c.data
		_, stderr, code := s.try("train - --out m.json " + c.flags)
		assert.Equal(t, 1, code, stderr)
		assert.Regexp(t, c.want, stderr)
		assert.NoFileExists(t, "m.json")
	}
}

func TestAFileAsPeopleSaveItGivesTheSameModel(t *testing.T) {
	s := newShell(t)
	s.write("clean.csv", plots)
	s.stdin = "\ufeffPlots;;;\r\n\r\n" + strings.NewReplacer(",", " ; ", ".", ",", "\n", "\r\n").Replace(plots) + "Total;1,5;;7\r\n"
	s.run("train clean.csv --model htsk --epochs 5 --out a.json")
	s.run("train - --model htsk --epochs 5 --out b.json")
	assert.Equal(t, s.read("a.json"), strings.ReplaceAll(s.read("b.json"), `"decimal":","`, `"decimal":"."`))
}
