package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study/studytest"
)

// floors holds the distilled student's, by preset and data set.
var floors = map[string]map[string]float64{
	"article":     {"iris": 94, "wine": 97, "wdbc": 95.5, "cleveland": 73},
	"recommended": {"iris": 95, "wine": 97, "wdbc": 96, "vehicle": 81.5, "balance": 94.5, "vowel": 85, "cleveland": 78},
}

func TestOneRowMeetsItsFloor(t *testing.T) {
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t), "-datasets", "wine")
	for setting, sets := range floors {
		assert.GreaterOrEqual(t, rows[studytest.Key("wine", "distilled", setting)].Accuracy, sets["wine"], setting)
	}
}

func TestTheComparisonMeetsItsFloors(t *testing.T) {
	rows := studytest.Rows(t, command(), "-data", studytest.Data(t))
	accuracy := func(setting, model string, sets ...string) (mean float64) {
		for _, set := range sets {
			require.Contains(t, rows, studytest.Key(set, model, setting))
			mean += rows[studytest.Key(set, model, setting)].Accuracy / float64(len(sets))
		}
		return mean
	}
	for setting, sets := range floors {
		for set, floor := range sets {
			assert.GreaterOrEqual(t, accuracy(setting, "distilled", set), floor, "%s, %s", setting, set)
		}
	}
	all := command().Datasets
	article, recommended := accuracy("article", "distilled", all...), accuracy("recommended", "distilled", all...)
	assert.GreaterOrEqual(t, article, 83.5)
	assert.GreaterOrEqual(t, recommended, 87.5)
	assert.GreaterOrEqual(t, recommended-article, 2.0)
	assert.GreaterOrEqual(t, recommended-accuracy("recommended", "student", all...), 1.0)
	assert.GreaterOrEqual(t, accuracy("recommended", "distilled", "cleveland")-accuracy("recommended", "student", "cleveland"), 3.5)
}

// grades writes a made-up table in the form of Cleveland's, with one incomplete row.
func grades(t *testing.T) string {
	text := "age,chol,class\n,1,0\n"
	for i := range 30 {
		text += fmt.Sprintf("%d,%d,%d\n", 40+i, 200+i*i%7, i/6)
	}
	path := filepath.Join(t.TempDir(), "cleveland.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheClevelandStudy(t *testing.T) {
	stdout, stderr, code := studytest.Run(t, command(), "-datasets", grades(t), "-repeats", "1")
	require.Zero(t, code, stderr)
	assert.Contains(t, stdout, "cleveland, 30 rows")
	assert.Regexp(t, `article distilled .* [+-]\d+\.\d\d +[+-]\d+\.\d\d +\+3\.50\n`, stdout)
	assert.Regexp(t, `(IF|AND) +age is (very )?(low|medium|high) \(\d+ to \d+ in `, stdout)
	assert.Regexp(t, `THEN +class is (0|1-3|4) \(`, stdout)
	assert.Contains(t, stdout, "Row 1: the model predicts that class is ")
}

func TestSharingTeachersChangesNoResult(t *testing.T) {
	path := grades(t)
	copied := filepath.Join(filepath.Dir(path), "other.csv")
	require.NoError(t, os.Rename(path, copied))
	rows, data := studytest.Rows(t, command(), "-datasets", copied, "-repeats", "1"), testkit.Must(datasets.ReadFile(copied))(t)
	c := testkit.Must(distill.Recommended().Compare(t.Context(), data, evaluate.KFold(10, 1)))(t)
	for model, r := range map[string]evaluate.Result{"teacher": c.Teacher, "student": c.Alone, "student-tuned": c.Tuned, "distilled": c.Distilled} {
		assert.Equal(t, 100*r.Stat(evaluate.WeightedF1).Mean, rows[studytest.Key("other", model, "recommended")].WeightedF1, model)
	}
}

func TestTheSweepDrawsSixPanels(t *testing.T) {
	figure := filepath.Join(t.TempDir(), "sweep.svg")
	assert.Len(t, studytest.Rows(t, command(), "-datasets", grades(t), "-repeats", "1", "-sweep", figure), 2+36)
	svg := string(testkit.Must(os.ReadFile(figure))(t))
	assert.Equal(t, 6, strings.Count(svg, ">20</text>"), "one tick in each panel")

	_, stderr, code := studytest.Run(t, command(), "-sweep", "sweep.doc")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "svg, png or pdf")
}

func TestSelectionTakesTheFewestRulesThatDo(t *testing.T) {
	// One constant rule cannot tell two classes apart; a few can, perfectly.
	data := testkit.Must(datasets.Read(strings.NewReader("x,y\n" + strings.Repeat("0,a\n1,b\n", 9))))(t)
	r := distill.Recommended()
	fitted := testkit.Must(selected(solved(0), solved(0))(t.Context(), r, data))(t)
	assert.Equal(t, 2, distill.ModelOf(fitted).Summary().Rules)
}

func TestTheInterfaceStays(t *testing.T) {
	studytest.CheckFlags(t, command(), "large", "select-rules", "sweep")
	gains := gainRow{Gain: new(1.0), GainOverTuned: new(1.0)}
	assert.Subset(t, studytest.Keys(t, gains), []string{"gain", "gain_over_tuned"})
}
