package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestTheFlagsOfAnExpert(t *testing.T) {
	s := newShell(t)
	summary := s.json("train diabetes --rules 3 --conditions 1 --increasing bmi --holdout 0.25 --out m.json")["summary"].(object)
	assert.Equal(t, summary["rules"], summary["conditions"])
	assert.LessOrEqual(t, summary["rules"], 3.0)
	assert.Equal(t, 111, testkit.Must(models.LoadFile("m.json"))(t).Summary().Test.Rows)
	assert.Regexp(t, `^prediction,lower,upper\n\d{3}\.?\d*,\d+\.?\d*,\d{3}`, s.run("predict m.json diabetes --interval 0.9"))

	assert.Regexp(t, `^prediction,reason_1,effect_1,reason_2,effect_2\n[\d.]+,\w+,-?[\d.]+,\w+,-?[\d.]+\n`, s.run("predict m.json diabetes --reasons 2"))
	contributions := s.json("explain m.json diabetes --row 1")["contributions"].(object)
	columns := s.json("predict m.json diabetes --reasons 1")["columns"].(object)
	assert.InDelta(t, contributions[columns["reason_1"].([]any)[0].(string)], columns["effect_1"].([]any)[0], 1e-9)

	assert.Regexp(t, `threshold +class_1 from a probability of 0\.`, s.run("train wine --model short --positive class_1 --cost 10:1 --out w.json"))
	for line, want := range map[string]string{
		"predict w.json wine --interval 0.9":           "intervals are for regression",
		"predict m.json diabetes --interval 90":        "between 0 and 1",
		"train wine --recall 80":                       "at most 1",
		"train wine --cost 10":                         "as in 10:1",
		"train wine --positive class_1":                "goes with",
		"train diabetes --model htsk --increasing bmi": "cannot guarantee",
		"train diabetes --increasing BMI":              `"bmi"`,
		"train diabetes --time age --group sex":        "not by both",
	} {
		_, stderr, code := s.try(line)
		assert.NotZero(t, code, line)
		assert.Contains(t, stderr, want)
	}
}

func TestATrendIsNotTakenForSkill(t *testing.T) {
	s, rng, lines := newShell(t), rand.New(rand.NewPCG(1, 1)), []string{"day,stock,sales"}
	for _, day := range rng.Perm(300) {
		lines = append(lines, fmt.Sprint(day, ",", float64(day)+rng.Float64(), ",", float64(day*day)+rng.Float64()))
	}
	s.write("trend.csv", strings.Join(lines, "\n"))
	assert.Greater(t, s.json("train trend.csv --model short --ignore day --holdout 0.25")["r2"], 0.99)
	assert.Negative(t, s.json("train trend.csv --model short --time day --holdout 0.25")["r2"])
	assert.Negative(t, s.json("cv trend.csv --model short --time day --folds 3")["r2"])
}
