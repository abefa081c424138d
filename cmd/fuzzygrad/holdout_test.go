package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

func TestCopiedRowsGetAWarning(t *testing.T) {
	header, rows, _ := strings.Cut(string(testkit.Must(os.ReadFile("../../datasets/embedded/wine.csv"))(t)), "\n")
	s := newShell(t)
	s.write("thrice.csv", header+"\n"+strings.Repeat(rows, 3))
	for _, line := range []string{
		"cv thrice.csv --folds 3 --linear=false", "train thrice.csv --holdout 0.2", "train thrice.csv --test wine",
		"tune thrice.csv --grid lr=0.01,0.1 --folds 2 --outer-folds 3", "tune thrice.csv --grid lr=0.01,0.1 --holdout 0.2",
	} {
		_, stderr, code := s.try(line + " --model htsk --rules 2 --epochs 2")
		assert.Zero(t, code, stderr)
		assert.Regexp(t, `\d\d% of the test rows also stand among the training rows`, stderr, line)
		assert.Equal(t, 1, strings.Count(stderr, "of the test rows"), stderr)
	}
}
