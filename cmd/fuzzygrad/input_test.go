package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

const plots = "who,x,soil,y\nAl,0,clay,0.5\nBo,0.25,clay,1\nCy,0.5,sand,2.5\nDi,0.75,sand,3\n"

func trainOnPlots(t *testing.T) *shell {
	s := newShell(t)
	s.write("plots.csv", plots)
	s.run("train plots.csv --model htsk --rules 1 --epochs 5 --out m.json")
	return s
}

func TestWhatWasInferredIsSaid(t *testing.T) {
	s := trainOnPlots(t)
	_, stderr, _ := s.try("train plots.csv --model htsk --rules 1 --epochs 1")
	assert.Contains(t, stderr, `fuzzygrad: 4 rows; regression of "y"; 2 features, 1 categorical ("soil"); ignored "who"`+"\n")
	_, stderr, _ = s.try("predict m.json plots.csv")
	assert.Empty(t, stderr)
	_, stderr, _ = s.try("train irsi")
	assert.Contains(t, stderr, `did you mean "iris"?`)
}

func TestAWorkbookIsKnownByItsContent(t *testing.T) {
	workbook := string(testkit.Must(os.ReadFile("../../datasets/xlsx/testdata/libreoffice.xlsx"))(t))
	s := newShell(t)
	s.write("trial.csv", workbook)
	s.stdin = workbook
	s.run("train - --model htsk --rules 1 --epochs 1 --out m.json")
	assert.Equal(t, s.run("predict m.json -"), s.run("predict m.json trial.csv --sheet libreoffice"))
	_, stderr, _ := s.try("predict m.json - --sheet other")
	assert.Contains(t, stderr, `--sheet names "other"`)
}

// With --json the data is read whole.
func TestStreamedPredictionsWarnAndFailAsWholeOnesDo(t *testing.T) {
	s := trainOnPlots(t)
	many := "x,soil\n" + strings.Repeat("0.5,peat\n", 4999) + "900,clay\n" + strings.Repeat("0.25,sand\n", 4000)
	for last, want := range map[string]string{
		"900,loam": "training range in rows 5000, 9001;", "ten,clay": "line 9002", "1.7e308,clay": "row 9001",
	} {
		s.stdin = many + last
		stdout, stderr, code := s.try("predict m.json -")
		_, wholeStderr, wholeCode := s.try("predict m.json - --json")
		assert.Contains(t, stderr, want)
		assert.Equal(t, wholeCode, code)
		if code != 0 {
			assert.True(t, strings.HasSuffix(wholeStderr, stderr), "%s\n%s", stderr, wholeStderr)
			continue
		}
		assert.Equal(t, wholeStderr, stderr)
		s.stdin = "x,soil\n" + last
		alone := strings.TrimPrefix(s.run("predict m.json -"), "prediction")
		assert.True(t, strings.HasSuffix(stdout, alone))
		assert.Equal(t, 9002, strings.Count(stdout, "\n"))
	}
}

func TestPredictWritesBeforeItsInputEndsAndStopsWhenInterrupted(t *testing.T) {
	trainOnPlots(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stalled, _ := io.Pipe()
	defer func() { _ = stalled.Close() }()
	stdin := io.MultiReader(strings.NewReader("x,soil\n"+strings.Repeat("0.5,clay\n", 5000)), stalled)
	printed, stdout := io.Pipe()
	go func() {
		for lines, n := bufio.NewScanner(printed), 0; lines.Scan(); n++ {
			if n == 4096 {
				interrupt()
			}
		}
	}()
	var stderr bytes.Buffer
	assert.NotZero(t, run(ctx, []string{"predict", "m.json", "-"}, stdin, stdout, &stderr))
	assert.Contains(t, stderr.String(), "interrupted")
	require.NoError(t, stdout.Close())
}

func TestOnlyFormulasGetAnApostrophe(t *testing.T) {
	for cell, want := range map[string]bool{"=1+1": true, "@x": true, "+inf": true, "-": true, "-1": false, "-1,5": false, "+2e3": false, "a=b": false} {
		assert.Equal(t, want, looksLikeFormula(cell), cell)
	}
}

func TestFlagsSayHowCellsAreSpelt(t *testing.T) {
	s := newShell(t)
	s.write("visits.csv", "day;dose;r\xe9gion;y\n01/02/2024;001;NA;1,5\n02/02/2024;-;EU;2\n03/02/2024;003;EU;2,5\n04/02/2024;004;NA;3\n")
	const train = "train visits.csv --model htsk --rules 1 --epochs 5 --out m.json --missing - --numeric dose "
	for _, c := range []struct {
		line, want string
		code       int
	}{
		{train, "line 1 is not valid UTF-8", 1},
		{train + "--encoding morse", `--encoding "morse" is not known`, 2},
		{"import a.fis --out a.json --encoding morse", `--encoding "morse" is not known`, 2},
		{train + "--encoding windows-1252", "give --dates dmy or --dates mdy", 1},
		{train + "--dates ymd", "--dates is dmy or mdy", 2},
		{train + "--encoding windows-1252 --dates dmy", `3 features, 1 categorical ("région")`, 0},
	} {
		_, stderr, code := s.try(c.line)
		assert.Equal(t, c.code, code, c.line)
		assert.Contains(t, stderr, c.want)
	}
	s.write("plain.csv", "day,dose,région\n2024-02-03,,NA\n2024-02-01,2.5,EU\n")
	s.stdin = "day\tdose\trégion\n03/02/2024\t-\tNA\n01/02/2024\t2,500\tEU\n"
	assert.Equal(t, s.run("predict m.json plain.csv"), s.run("predict m.json -"))
}
