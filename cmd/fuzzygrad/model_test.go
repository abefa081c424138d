package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestEveryModelFlagChangesEveryPresetOrIsRefused(t *testing.T) {
	s := newShell(t)
	s.stdin = "x,z,y\n"
	for i := range 60 {
		s.stdin += fmt.Sprintf("%d,%d,%v\n", i, i*7%11, i+5*(i*7%11) > 55)
	}
	weights := func() layers.Module { return testkit.Must(models.LoadFile("m.json"))(t).Module() }
	for _, preset := range models.Presets() {
		train := "train - --out m.json --epochs 4 --calibrate=false --model " + preset.Name
		s.run(train)
		before := weights()
		for _, flag := range []string{
			"--rules 1", "--order 0", "--epochs 40", "--batch 7", "--lr 0.02", "--k 3", "--ridge 7", "--precision float32",
			"--class-weight balanced", "--validation 0.3", "--layer-norm", "--drop-rule 0.3", "--uniformity 5", "--reducer bmm", "--interval-sets uncertain-mean",
		} {
			name, _, _ := strings.Cut(flag, " ")
			if preset.Name == "short" && (name == "--order" || name == "--lr" || name == "--precision") {
				continue // it has that order and rate already, and rounds away the precision
			}
			switch _, stderr, code := s.try(train + " " + flag); code {
			case 0:
				assert.False(t, assert.ObjectsAreEqual(before, weights()), "%s ignores %s", preset.Name, flag)
			case 1:
				assert.Contains(t, stderr, "needs a rule for each of the 2 classes", "%s with %s", preset.Name, flag)
			default:
				assert.Regexp(t, name+" |normalisation, not both", stderr, preset.Name)
			}
		}
	}
}
