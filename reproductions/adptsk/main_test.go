package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study/studytest"
)

var floors = study.Figures{
	"colon_raw": {"k=0.6": 81, "k=1": 78, "k=2": 72},
	"srbct":     {"k=1": 97},
	"leukemia":  {"k=0.6": 93.5, "k=1": 93, "k=2": 79},
}

func TestOneRowMeetsItsFloor(t *testing.T) {
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t), "-datasets", "colon_raw", "-k", "1")
	studytest.CheckFloors(t, rows, study.Figures{"colon_raw": {"k=1": floors["colon_raw"]["k=1"]}})
}

func TestTheTableMeetsItsFloors(t *testing.T) {
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t), "-datasets", "colon_raw,srbct,leukemia")
	studytest.CheckFloors(t, rows, floors)
	for _, dataset := range []string{"colon_raw", "leukemia"} {
		accuracy := func(setting string) float64 { return rows[studytest.Key(dataset, "adptsk", setting)].Accuracy }
		assert.IsDecreasing(t, []float64{accuracy("k=0.6"), accuracy("k=1"), accuracy("k=2")}, dataset)
	}
}

// The article's figures do not fit this copy. The reference is the formulas of
// benchmarks/pytorch/torch_tsk.py, trained by torch.optim.Adam on the same 30
// folds. Nothing else is random, so rounding may cost one test row at most.
func TestThePreparedColonMatchesPyTorch(t *testing.T) {
	const oneRow = 100.0 / (30 * 6)
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t), "-datasets", "colon")
	for setting, want := range map[string]float64{"k=0.6": 83.57, "k=1": 77.22, "k=2": 72.70} {
		assert.InDelta(t, want, rows[studytest.Key("colon", "adptsk", setting)].Accuracy, oneRow+0.005, setting)
	}
}

func TestAnyListOfK(t *testing.T) {
	rows := studytest.Rows(t, command(), "-datasets", "wine", "-repeats", "1", "-k", "0.25,3,3.0")
	assert.Len(t, rows, 2)
	studytest.CheckFloors(t, rows, study.Figures{"wine": {"k=0.25": 80, "k=3": 80}})

	_, stderr, code := studytest.Run(t, command(), "-k", "1,0")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, `"0" is not a positive number`)
}

func TestTheInterfaceStays(t *testing.T) {
	studytest.CheckFlags(t, command(), "k")
}
