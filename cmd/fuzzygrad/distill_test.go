package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDistillTeachesShortRules(t *testing.T) {
	s := newShell(t)
	const quickly = " --holdout 0.3 --guard 0 --copies 2"
	assert.Regexp(t, `(?s)R².*\nteacher +0\.[3-6].*\ndistilled student +0\.[3-6]`,
		s.run("distill diabetes --student short --teacher dense --rules 4 --conditions 1 --increasing bmi --out m.json"+quickly))
	assert.LessOrEqual(t, s.json("eval m.json diabetes")["rules"], 4.0)

	result := s.json("distill diabetes --teacher m.json" + quickly)
	assert.Subset(t, result["summary"], object{"training_rows": 442.0, "rules": 3.0})
	assert.Greater(t, result["distilled"].(object)["r2"], 0.3)

	result = s.json("distill iris --student short --rules 3 --conditions 1" + quickly)
	assert.Subset(t, result["summary"], object{"training_rows": 150.0, "rules": 3.0, "conditions": 3.0})
	assert.Greater(t, result["distilled"].(object)["accuracy"], 0.85)

	s.write("values.csv", strings.Repeat("150\n", 442))
	assert.Subset(t, s.json("distill diabetes --student short --teacher-logits values.csv --holdout 0.3"), object{"kept": "student"})

	s.refuses("distill iris --student shrt", 2, `did you mean "short"`)
	s.refuses("distill iris --conditions 2", 2, "use the model short")
	s.refuses("distill iris --teacher dens", 1, "such as dense")
}
