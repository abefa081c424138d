package main

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTuneSavesWhatTrainWouldForTheWinner(t *testing.T) {
	s := newShell(t)
	const fixed = "wine --model adatsk --epochs 30 --seed 3 --class-weight class_0=2 --class-weight class_1=3"
	stdout, stderr, code := s.try("tune " + fixed + " --grid lr=100,0.00001,0.05 --metric log_loss --outer-folds 2 --out tuned.json")
	require.Zero(t, code, stderr)
	assert.Regexp(t, `(?s)log loss in 3 folds\nlr=0.05 .*\nlr=1e-05 .*\nlr=100 +failed\n.*2 outer folds\naccuracy +9.*best +lr=0.05`, stdout)
	assert.Regexp(t, `warning: lr=100 failed: .*diverged`, stderr)

	s.run("train " + fixed + " --lr 0.05 --out trained.json")
	assert.Equal(t, s.read("trained.json"), s.read("tuned.json"))
}

func TestTuneAtRandomOnAHoldout(t *testing.T) {
	s := newShell(t)
	const line = "tune diabetes --epochs 5 --grid model=tsk,htsk --grid rules=1..4 --grid lr=0.003..0.1:log --trials 6 --holdout 0.25"
	result := s.json(line + " --threads 1")
	assert.Equal(t, result, s.json(line+" --threads 5"))
	assert.Subset(t, result, object{"metric": "r2", "estimate": "holdout", "rows": 111.0})
	assert.Len(t, result["trials"], 6)
	assert.Greater(t, result["r2"], 0.3)
	best, summary := result["best"].(object), result["summary"].(object)
	assert.Subset(t, summary, object{"model": best["model"], "rules": best["rules"], "learning_rate": best["lr"]})
	assert.Equal(t, 442.0, summary["training_rows"].(float64)+summary["validation_rows"].(float64))
}

func TestEveryModelFlagCanBeSearched(t *testing.T) {
	space := newSpaceFlags(&cobra.Command{})
	newModelFlags(&cobra.Command{}).set.VisitAll(func(flag *pflag.Flag) {
		_, _, err := space.axis(flag.Name + "=1,0")
		assert.NoError(t, err, flag.Name)
	})
}

func TestCVShowsWhetherRulesEarnTheirKeep(t *testing.T) {
	s := newShell(t)
	s.stdin = "x,z,y\n"
	for i := range 144 { // a board of four squares, which no line divides
		s.stdin += fmt.Sprintf("%d,%d,%v\n", i/12, i%12, (i/12 < 6) == (i%12 < 6))
	}
	result := s.json("cv - --folds 2")
	assert.Greater(t, result["accuracy"], 0.9)
	assert.Less(t, result["linear"].(object)["accuracy"], 0.7)
	assert.Subset(t, result["per_class"].(object)["true"], object{"support": 72.0})
	assert.NotContains(t, s.json("cv - --folds 2 --model htsk --linear=false"), "linear")
}

func TestGroupsAndWeights(t *testing.T) {
	s := newShell(t)
	s.stdin = "x,who,w,y\n"
	for i := range 60 { // one in six is ill, and only where x is 1
		s.stdin += fmt.Sprintf("%d,p%d,2,%s\n", i%2, i/12, map[bool]string{false: "well", true: "ill"}[i%6 == 1])
	}
	const data = " - --model htsk --validation 0 --group who --weight w"
	recall := func(flags string) any {
		result := s.json("train" + data + " --holdout 0.25 --out m.json " + flags)
		assert.Equal(t, 12.0, result["rows"], "one whole patient")
		return result["per_class"].(object)["ill"].(object)["recall"]
	}
	assert.Equal(t, []any{0.0, 1.0, 1.0}, []any{recall(""), recall("--class-weight balanced"), recall("--class-weight ill=4")})
	assert.Equal(t, []any{[]any{20.0, 0.0}, []any{40.0, 60.0}}, s.json("eval m.json - --weight w")["confusion"])
	s.write("again.csv", s.stdin)
	_, stderr, _ := s.try("train" + data + " --test again.csv")
	assert.Contains(t, stderr, "some groups are in both")
	for _, command := range []string{"cv" + data, "tune" + data + " --grid rules=1 --folds 10", "distill - --group who --folds 10"} {
		_, stderr, _ := s.try(command)
		assert.Contains(t, stderr, "5 groups are too few for 10 folds", command)
	}
}

func TestSearchedValuesKeepTheirTypes(t *testing.T) {
	best := newShell(t).json("tune iris --grid seed=7 --grid batch-norm=true --grid model=htsk --epochs 1 --holdout 0.3")["best"]
	assert.Equal(t, object{"seed": 7.0, "batch-norm": true, "model": "htsk"}, best)
}
