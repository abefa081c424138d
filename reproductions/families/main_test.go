package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study/studytest"
)

func TestTheTableMeetsItsFloors(t *testing.T) {
	floored := experiments()
	for _, e := range floored {
		for dataset, f := range e.figures {
			if f.floor == 0 {
				delete(e.figures, dataset)
			}
		}
	}
	rows := studytest.Rows(t, command(floored), "-data", studytest.Data(t))
	for _, e := range floored {
		for dataset, f := range e.figures {
			key := studytest.Key(dataset, e.spec.Name, e.setting)
			if assert.Contains(t, rows, key) {
				assert.GreaterOrEqual(t, rows[key].Accuracy, f.floor, key)
			}
		}
	}
}

func TestItNeedsNoDownload(t *testing.T) {
	args := []string{"-datasets", "iris", "-repeats", "1", "-models", "dg-tsk,point-based"}
	stdout, stderr, code := studytest.Run(t, command(experiments()), args...)
	assert.Zero(t, code, stderr)
	assert.Regexp(t, `iris[ |]+dg-tsk[ |]+96.80[ |]+9\d\.\d\d .* 93.5[ |]+2.3 / 2\.\d[ |]+3.1 / \d\.\d`, stdout)

	args[len(args)-1] = "point-based"
	untrained := studytest.Rows(t, command(experiments()), args...)[studytest.Key("iris", "point-based", "untrained")]
	assert.Equal(t, []float64{94, 135}, []float64{*untrained.Article, untrained.Rules})

	_, stderr, code = studytest.Run(t, command(experiments()), "-models", "htsk")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, `"htsk" is none of fsre-adatsk`)
}

func TestTheInterfaceStays(t *testing.T) {
	studytest.CheckFlags(t, command(experiments()), "models")
	assert.Contains(t, studytest.Keys(t, row{}), "features")
}
