package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study/studytest"
)

var floors = study.Figures{
	"vowel":  {"tsk": 86.9, "logtsk": 85.4, "htsk": 87.3},
	"biodeg": {"tsk": 84.0, "logtsk": 84.4, "htsk": 84.5},
}

func TestOneRowMeetsItsFloor(t *testing.T) {
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t), "-datasets", "vowel")
	studytest.CheckFloors(t, rows, study.Figures{"vowel": floors["vowel"]})
}

func TestTheTableMeetsItsFloors(t *testing.T) {
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t))
	studytest.CheckFloors(t, rows, floors)
	assert.Equal(t, 4980, rows[studytest.Key("biodeg", "htsk", "")].Parameters)
}

func TestTheSpreadPolicyCanBeSwitched(t *testing.T) {
	run := func(policy, setting string) float64 {
		rows := studytest.Rows(t, command(), "-datasets", "wine", "-repeats", "3", "-spread", policy)
		return rows[studytest.Key("wine", "tsk", setting)].Accuracy
	}
	constant, cluster := run("constant", ""), run("cluster", "spread=cluster")
	assert.Greater(t, min(constant, cluster), 85.0)
	assert.NotEqual(t, constant, cluster)
}

func TestOnlyTSKLosesItsRulesInHighDimension(t *testing.T) {
	stdout, _, code := studytest.Run(t, command(), "-firing")
	assert.Zero(t, code)
	assert.Regexp(t, `features +tsk +logtsk +htsk\n +2 +[12]\d\.`, stdout)
	assert.Regexp(t, `2000 +1\.\d+ +2\d\.\d+ +2\d\.\d+`, stdout)
}

func TestTheInterfaceStays(t *testing.T) {
	studytest.CheckFlags(t, command(), "firing", "spread")
}
