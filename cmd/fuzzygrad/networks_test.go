package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func (s *shell) refuses(line string, code int, reason string) {
	s.Helper()
	_, stderr, got := s.try(line)
	assert.Equal(s, code, got, line)
	assert.Contains(s, stderr, reason, line)
}

func TestEveryCommandTakesEveryNetwork(t *testing.T) {
	for _, c := range []struct{ data, flags, rules string }{
		{"iris", "--model it2-tsk", "interval type-2 rules"},
		{"iris", "--model stacked-tsk", "Layer 2, rule 1"},
		{"diabetes", "--model it2-tsk --loss quantile", "quantile 0.9 of target is"},
		{"diabetes", "--model stacked-tsk --loss gaussian", "ln(variance of target) is"},
		{"diabetes", "--model htsk --loss poisson", "ln(rate of target) is"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			s, model := newShell(t), " "+c.flags+" --rules 2 --epochs 2"
			for line, want := range map[string]string{"train DATA --holdout 0.3 --out m.json": c.rules, "cv DATA --folds 2": "linear model", "tune DATA --grid lr=0.01,0.1 --folds 2 --holdout 0.3": "best"} {
				assert.Contains(t, s.run(strings.ReplaceAll(line, "DATA", c.data)+model), want)
			}
			for line, want := range map[string]string{
				"predict m.json DATA": "prediction", "eval m.json DATA": "rows", "rules m.json": c.rules, "rules m.json DATA --json": `"shown"`,
				"rules m.json --full": "result = ", "explain m.json DATA": "For the average training row", "explain m.json DATA --row 2": "The rules that fired",
				"explain m.json DATA --row 2 --json": `"contributions"`, "export m.json --out m.onnx": "wrote",
				"report m.json DATA --out r.html --json": "r.html", "plot m.json DATA --out p.svg --json": "p.svg",
			} {
				assert.Contains(t, s.run(strings.ReplaceAll(line, "DATA", c.data)), want)
			}
			s.refuses("export m.json --out m.fis", 1, "the format")
			if line := "distill iris --teacher m.json --holdout 0.3 --epochs 2"; c.data == "iris" {
				assert.Contains(t, s.run(line), "distilled student")
			} else {
				s.refuses(line, 1, "class")
			}
		})
	}
}

func TestPredictHasAColumnForEachStatistic(t *testing.T) {
	s := newShell(t)
	s.run("train diabetes --model htsk --epochs 20 --loss quantile:0.9,0.1,0.5 --out m.json")
	records := testkit.Must(csv.NewReader(strings.NewReader(s.run("predict m.json diabetes"))).ReadAll())(t)
	require.Equal(t, []string{"prediction", "quantile_0.1", "quantile_0.5", "quantile_0.9"}, records[0])
	data, columns := testkit.Must(datasets.Load("diabetes"))(t), s.json("predict m.json diabetes")["columns"].(object)
	want, covered := testkit.Must(testkit.Must(models.LoadFile("m.json"))(t).Predict(data))(t).Statistics, 0.0
	for i, record := range records[1:] {
		for j, k := range []int{1, 0, 1, 2} {
			require.Equal(t, want.At(i, k), testkit.Must(strconv.ParseFloat(record[j], 64))(t))
			require.Equal(t, want.At(i, k), columns[records[0][j]].([]any)[i])
		}
		if y := data.Targets[0].Values[i]; want.At(i, 0) <= y && y <= want.At(i, 2) {
			covered++
		}
	}
	assert.InDelta(t, covered/float64(data.Rows()), s.json("eval m.json diabetes")["coverage"], 1e-12)
	assert.InDelta(t, 0.8, s.json("cv diabetes --folds 2 --loss quantile --linear=false")["coverage"], 0.1)

	s.run("train diabetes --target bmi --target bp --model htsk --epochs 2 --loss gaussian --out two.json")
	assert.True(t, strings.HasPrefix(s.run("predict two.json diabetes"), "bmi,bp,bmi_mean,bp_mean,bmi_variance,bp_variance\n"))
	assert.Len(t, s.json("tune diabetes --model htsk --epochs 2 --holdout 0.3 --grid loss=squared,huber:0.5,quantile:0.2/0.5")["trials"], 3)
}

func TestFlagsChooseTheType2Components(t *testing.T) {
	s := newShell(t)
	s.run("train iris --model it2-tsk --reducer nie-tan --interval-sets uncertain-mean --epochs 2 --out m.json")
	n := testkit.Must(models.LoadFile("m.json"))(t).Module().(*layers.IntervalTSK)
	assert.Equal(t, layers.NieTan{}, n.Reducer)
	assert.Equal(t, layers.UncertainMean{}, n.Antecedent.Membership)
}

func TestFlagsThatCannotBeHeededAreRefused(t *testing.T) {
	s := newShell(t)
	s.write("taken.json", "{}")
	for line, reason := range map[string]string{
		"train iris --loss huber": "is for regression", "cv iris --loss huber": "is for regression", "tune iris --grid loss=huber,squared": "is for regression",
		"train diabetes --loss cubic": "squared, huber", "train diabetes --loss gaussian:2": "squared, huber", "train diabetes --loss huber:0": "one positive number",
		"train diabetes --loss quantile:": "between 0 and 1", "train diabetes --loss quantile:0.5,1": "between 0 and 1",
		"train diabetes --loss quantile:0.5,0.5": "different", "train diabetes --loss quantile:0.5,nan": "between 0 and 1",
		"train iris --reducer bmm": "add --model it2-tsk", "train iris --model it2-tsk --reducer product": "bmm, karnik-mendel, nie-tan",
		"train iris --model it2-tsk --interval-sets gaussian": "uncertain-mean, uncertain-spread", "train iris --model it2-tsk --batch-norm": "--batch-norm is for one plain layer",
		"train iris --resume": "needs --checkpoint", "train iris --checkpoint taken.json": "add --resume",
		"train iris --checkpoint m.json --out ./m.json": "of its own", "train iris --checkpoint c.json --least-squares": "least squares",
	} {
		s.refuses(line, 2, reason)
	}
	s.refuses("train diabetes --least-squares --loss huber", 2, "solved by least squares")
	s.refuses("train iris --checkpoint taken.json --resume", 1, "not a whole checkpoint")
	assert.Equal(t, "{}", s.read("taken.json"))
}

func TestAnInterruptedRunResumesToTheSameModel(t *testing.T) {
	s := newShell(t)
	const train = "train iris --model it2-tsk --rules 2 --validation 0 --epochs "
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil {
			if _, err := os.Stat("run.json"); err == nil {
				cancel()
			}
			time.Sleep(time.Millisecond)
		}
	}()
	var output bytes.Buffer
	require.Equal(t, 1, run(ctx, strings.Fields(train+"1000000 --checkpoint run.json --out m.json"), nil, &output, &output))
	assert.NoFileExists(t, "m.json")
	epochs := testkit.Must(models.LoadCheckpoint("run.json"))(t).Epochs()
	assert.Contains(t, output.String(), fmt.Sprint("saved the run after ", epochs, " epoch"))

	s.run(fmt.Sprint(train, epochs+5, " --checkpoint run.json --resume --out resumed.json"))
	s.run(fmt.Sprint(train, epochs+5, " --out whole.json"))
	assert.Equal(t, s.read("whole.json"), s.read("resumed.json"))
	assert.Equal(t, epochs+5, testkit.Must(models.LoadCheckpoint("run.json"))(t).Epochs())
	s.refuses(fmt.Sprint(train, epochs+5, " --checkpoint run.json --resume --lr 0.5"), 1, "other settings")
}
