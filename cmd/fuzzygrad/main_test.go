package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A shell runs the command in an empty folder, with no network.
type shell struct {
	*testing.T
	stdin string
}

func newShell(t *testing.T) *shell {
	t.Chdir(t.TempDir())
	t.Setenv("FUZZYGRAD_DATA", t.TempDir())
	t.Setenv("FUZZYGRAD_OFFLINE", "1")
	return &shell{T: t}
}

func (s *shell) try(line string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = run(s.Context(), strings.Fields(line), strings.NewReader(s.stdin), &out, &errs)
	return out.String(), errs.String(), code
}

func (s *shell) run(line string) string {
	s.Helper()
	stdout, stderr, code := s.try(line)
	require.Zero(s, code, stderr)
	return stdout
}

func (s *shell) json(line string) (result object) {
	s.Helper()
	require.NoError(s, json.Unmarshal([]byte(s.run(line+" --json")), &result))
	return result
}

func (s *shell) write(name, content string) {
	require.NoError(s, os.WriteFile(name, []byte(content), 0o600))
}
func (s *shell) read(name string) string { return string(testkit.Must(os.ReadFile(name))(s.T)) }

func TestTrainEvalPredict(t *testing.T) {
	s := newShell(t)
	assert.Regexp(t, `(?s)model +auto.*target +\w+\n.*680: 260 antecedent, 420 consequent.*test rows +45\ntest accuracy +(9\d|100)`,
		s.run("train wine --holdout 0.25 --out m.json"))
	assert.Regexp(t, `class_0 +5[89] +[01] +0`, s.run("eval m.json wine"))

	scores := s.json("eval m.json wine")
	assert.Subset(t, scores, object{"rows": 178.0, "rules": 10.0})
	assert.InDelta(t, 0.99, scores["accuracy"], 0.02)
	assert.InDelta(t, 0.99, scores["weighted_f1"], 0.02)
	assert.Less(t, scores["log_loss"], 0.2)

	records := testkit.Must(csv.NewReader(strings.NewReader(s.run("predict m.json wine --proba"))).ReadAll())(t)
	require.Len(t, records, 179)
	assert.Equal(t, []string{"prediction", "p_class_0", "p_class_1", "p_class_2"}, records[0])
	want := testkit.Must(testkit.Must(models.LoadFile("m.json"))(t).Predict(testkit.Must(datasets.Load("wine"))(t)))(t)
	for i, record := range records[1:] {
		assert.Equal(t, want.Labels[i], record[0])
		assert.Equal(t, want.Probabilities.At(i, 1), testkit.Must(strconv.ParseFloat(record[2], 64))(t))
	}
	assert.Len(t, s.json("predict m.json wine")["columns"].(object)["prediction"], 178)
}

func TestOnlyGivenFlagsChangeThePreset(t *testing.T) {
	s := newShell(t)
	for flags, want := range map[string]object{
		"--model adatsk": {"rules": 3.0, "epochs": 500.0, "batch": 150.0, "learning_rate": 0.2, "batch_norm": true},
		"--model adatsk --rules 2 --order 0 --epochs 7 --batch 9 --lr 0.3 --seed 4 --precision float32": {
			"rules": 2.0, "order": 0.0, "epochs": 7.0, "batch": 9.0, "learning_rate": 0.3, "seed": 4.0, "precision": "float32",
		},
		"--model adptsk --k 0.6":              {"membership": "bounded-gaussian(k=0.6)"},
		"--model ayatsk --k 2":                {"membership": "bounded-gaussian(k=0.6931471805599453)", "t_norm": "adaptive-yager(k=2)"},
		"--model anfis --ridge 3 --epochs 2":  {"ridge": 3.0, "rules": 16.0},
		"--validation 0.2":                    {"validation_rows": 30.0},
		"--least-squares --order 2 --ridge 3": {"ridge": 3.0, "consequent_parameters": 450.0},
	} {
		assert.Subset(t, s.json("train iris " + flags)["summary"], want, flags)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	s := newShell(t)
	s.run("train wine --threads 1 --out a.json")
	s.run("train wine --threads 3 --out b.json")
	assert.Equal(t, s.read("a.json"), s.read("b.json"))
	one := s.json("cv iris --model htsk --linear=false --folds 3 --repeats 2 --threads 1")
	assert.Equal(t, one, s.json("cv iris --model htsk --linear=false --folds 3 --repeats 2 --threads 4"))
	assert.Subset(t, one, object{"rows": 150.0, "rules": 10.0})
	assert.Greater(t, one["accuracy"], 0.9)
}

func TestRegressionOnSeveralTargetsFromStandardInput(t *testing.T) {
	s := newShell(t)
	s.stdin = "up;note;x;down\n"
	for i := range 40 {
		s.stdin += fmt.Sprintf("%d,5;n%d;%d;%d,25\n", 2*i, i%2, i, -i)
	}
	s.run("train - --target up --target down --ignore note --out m.json")
	assert.Greater(t, s.json("eval m.json -")["r2"], 0.99)
	s.stdin = "x\n20\n"
	assert.Regexp(t, `^up,down\n(39|40)\.\d+,-(19|20)\.\d+\n$`, s.run("predict m.json -"))
	assert.Regexp(t, `(?s)task +regression\ntarget +\w.*R² +0\.[45]\d+ ± \S+ +0\.[45].*\nRMSE +5`, s.run("cv diabetes --folds 2 --epochs 20"))
}

func TestLabelsStayText(t *testing.T) {
	s := newShell(t)
	s.write("d.csv", "x,y\n"+strings.Repeat("0,=1+1\n5,-1\n9,\x1b[31mred\n", 3))
	s.write("new.csv", "x\n0\n5\n")
	s.run("train d.csv --model htsk --out m.json")
	assert.Equal(t, "prediction\n'=1+1\n-1\n", s.run("predict m.json new.csv"))
	assert.Equal(t, "prediction\n=1+1\n-1\n", s.run("predict m.json new.csv --raw"))
	assert.NotContains(t, s.run("eval m.json d.csv"), "\x1b")
}

func TestDistill(t *testing.T) {
	s := newShell(t)
	assert.Regexp(t, `(?s)on 2 folds.*\nteacher +9.*\nstudent alone +9.*\nstudent alone, tuned +9.*\ndistilled student +9`,
		s.run("distill iris --folds 2 --out student.json"))
	assert.Subset(t, s.json("eval student.json iris"), object{"rules": 3.0})

	assert.Subset(t, s.json("distill iris --holdout 0.3 --epochs 2 --class-weight setosa=2")["summary"], object{"weighted": true})

	s.write("logits.csv", "virginica,versicolor,setosa\n"+strings.Repeat("0,0,5\n", 50)+strings.Repeat("0,5,0\n", 50)+strings.Repeat("5,0,0\n", 50))
	for flags, loss := range map[string]string{
		"--preset article": "DKD", "--teacher cnn --loss js": "JS", "--teacher student.json --loss mse": "MSE", "--teacher-logits logits.csv": "KD",
	} {
		result := s.json("distill iris --holdout 0.3 --guard 0 " + flags)
		assert.Subset(t, result["summary"], object{"training_rows": 150.0})
		assert.Regexp(t, "^"+loss+" distillation", result["summary"].(object)["loss"])
		for _, who := range []string{"teacher", "student", "tuned", "distilled"} {
			assert.Greater(t, result[who].(object)["accuracy"], 0.85, "%s: %s", flags, who)
		}
	}
}

func TestFailuresAndWrongUsage(t *testing.T) {
	s := newShell(t)
	s.write("d.csv", "x,y\n1,a\n2,b\n")
	s.write("unlabelled.csv", "x\n1\n2\n")
	s.run("train d.csv --model htsk --out m.json")
	s.stdin = s.read("d.csv")
	s.run("train diabetes --epochs 1 --out r.json")
	before := s.read("m.json")
	for code, tests := range map[int]map[string]string{
		1: {
			"train absent.csv":       "neither a file nor a known data set",
			"train vowel":            "vowel.csv.gz",
			"train d.csv --target z": `"z"`,
			"train wine --model adatsk --lr 100 --out m.json": "lower the learning rate",
			"train wine --out absent/m.json":                  "no folder absent",
			"train wine --limit parameters=100":               "--limit parameters=N",
			"train wine --limit cells=100":                    "cells",
			"train wine --order 12 --rules 3":                 "smaller batches",
			"train iris --model adatsk --rules 2000000":       "smaller batches",
			"eval m.json d.csv --limit bytes=100":             "above the limit of 100 bytes",
			"cv iris --repeats 700000":                        "too many",
			"train wine --class-weight clas_0=2":              `did you mean "class_0"`,
			"train diabetes --class-weight balanced":          "mean nothing in regression",
			"tune wine --model adatsk --grid lr=100,200":      "every candidate failed",
			"train d.csv --test unlabelled.csv --out m.json":  `no column "y"`,
			"tune d.csv --grid rules=1,2 --folds 2":           "--outer-folds: 2 rows are too few",
			"train wine --out " + strings.Repeat("n", 300):    "writing nnn",
			"cv wine --limit parameters=100":                  "fuzzygrad: repeat 1, fold ",
			"distill iris --class-weight setsa=2":             `did you mean "setosa"`,
			"cv d.csv":                                        "too few for 10 folds",
			"predict d.csv d.csv":                             "not a fuzzygrad model",
			"predict m.json iris":                             `"x"`,
			"eval m.json unlabelled.csv":                      `no column "y"`,
			"distill diabetes --teacher cnn":                  "needs a target of classes",
			"distill iris --teacher m.json":                   "the teacher has the classes",
			"distill iris --teacher r.json":                   "must be a classifier",
		},
		2: {
			"trian wine":                        "unknown command",
			"train":                             "train takes DATA",
			"train wine --rule 3":               `did you mean "--rules"`,
			"train wine --class-weight class_0": "LABEL=W",
			"train wine --class-weight a=-1":    "positive W",
			"train wine --class-weight a=1 --class-weight a=2": "twice",
			"tune wine":                                 "nothing to search",
			"tune wine --grid rule=3":                   `did you mean "rules"`,
			"tune wine --grid rules":                    "no values",
			"tune wine --grid rules=3,x":                `"x" is no int`,
			"tune wine --grid rules=0,3":                "the candidate rules=0: ",
			"tune wine --grid rules=3 --rules 2":        "either fix it or search it",
			"tune wine --grid rules=3 --grid rules=4":   "searched twice",
			"tune wine --grid lr=0..1:log":              "must be positive",
			"tune wine --grid lr=1,2 --least-squares":   "least squares",
			"tune wine --grid rules=3 --trials 0":       "not 0",
			"tune wine --grid rules=3 --metric rocauc":  `did you mean "roc_auc"`,
			"tune wine --grid rules=3 --metric mae":     "does not suit classification",
			"train wine --model hstk":                   `did you mean "htsk"`,
			"train wine --rules 0":                      "at least one rule",
			"train wine --lr -1":                        "--lr",
			"train wine --batch 0":                      "--batch",
			"train wine --k 1":                          "--k means nothing",
			"train wine --ridge 1":                      "--least-squares",
			"train wine --model ayatsk --k 1":           "above 1 for ayatsk",
			"train wine --patience 3":                   "add --validation",
			"train wine --model dg-tsk --extract-rules": "already prunes",
			"train wine --holdout 1":                    "--holdout",
			"train wine --holdout 0.2 --test wine":      "holdout",
			"train wine --task clustering":              "--task",
			"train wine --limit size=3":                 "one of bytes",
			"train wine --delimiter ab":                 "one character",
			"train wine --threads 0":                    "--threads",
			"train wine --out=":                         "--out is empty",
			"train wine --decimal x":                    "a point or a comma",
			"train wine --out -":                        "cannot be -",
			"train - --test -":                          "both be standard input",
			"rules m.json --limit size=3":               "one of bytes",
			"train d.csv --out d.csv":                   "would replace",
			"cv wine --folds 1":                         "at least 2 folds",
			"predict r.json diabetes --proba":           "needs a classifier",
			"distill iris --preset best":                "--preset",
			"distill iris --lambda 2":                   "--loss dkd",
			"distill iris --loss kl":                    "none of kd",
		},
	} {
		for line, want := range tests {
			stdout, stderr, got := s.try(line)
			assert.Equal(t, []any{code, ""}, []any{got, stdout}, line)
			assert.Contains(t, stderr, want, line)
			assert.NotRegexp(t, `\b(models|evaluate|distill|losses): `, stderr, line)
		}
	}
	assert.Equal(t, before, s.read("m.json"))
}

func TestHelpHasExamplesWithRealFlags(t *testing.T) {
	s := newShell(t)
	for _, cmd := range (&app{}).root().Commands() {
		assert.Contains(t, s.run(cmd.Name()+" --help"), "Examples:\n  ", cmd.Name())
		for example := range strings.Lines(cmd.Example) {
			_, args, _ := strings.Cut(example, "fuzzygrad ")
			s.run(args + " --help")
		}
	}
	assert.Regexp(t, `^fuzzygrad version \S+, go1.*, back end `+graph.Backend()+"\n$", s.run("--version"))
}

func TestAPanicIsAFailure(t *testing.T) {
	defer func(all []func(*app) *cobra.Command) { commands = all }(commands)
	commands = []func(*app) *cobra.Command{func(*app) *cobra.Command {
		return &cobra.Command{Use: "crash", Run: func(*cobra.Command, []string) { panic("my bug") }}
	}}
	_, stderr, code := newShell(t).try("crash")
	assert.Equal(t, []any{1, "fuzzygrad: internal error: my bug\n"}, []any{code, stderr})
}

func TestAnUnknownBackEndIsRefused(t *testing.T) {
	s := newShell(t)
	t.Setenv("FUZZYGRAD_BACKEND", "avx3")
	for _, line := range []string{"--version", "train iris"} {
		stdout, stderr, code := s.try(line)
		assert.Equal(t, 2, code)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, `FUZZYGRAD_BACKEND is "avx3", which is no back end: use one of avx512, avx2, neon, go`)
	}
}
