package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

var record = flag.Bool("record", false, "add to testdata/interface.txt what the docs show and it lacks; it never removes a line")

// The record holds what the docs show. Any other flag or key is free to change.
func TestTheInterfaceStays(t *testing.T) {
	path := testkit.Must(filepath.Abs("testdata/interface.txt"))(t)
	docs := readDocs(t)
	s, now := newShell(t), map[string]bool{}
	for _, preset := range models.Presets() {
		now["model "+preset.Name] = true
	}
	for _, cmd := range new(app).root().Commands() {
		for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.InheritedFlags()} {
			flags.VisitAll(func(f *pflag.Flag) {
				now[fmt.Sprint(cmd.Name(), " --", f.Name, " ", f.Value.Type())] = true
				if f.Shorthand != "" {
					now[fmt.Sprint(cmd.Name(), " -", f.Shorthand, " --", f.Name)] = true
				}
			})
		}
	}
	const quickly = " --rules 2 --epochs 2"
	for _, data := range []string{"iris", "diabetes"} {
		const model = " --model htsk" + quickly
		for _, line := range []string{
			"train DATA --holdout 0.3 --out m.json" + model, "eval m.json DATA", "predict m.json DATA", "predict m.json DATA --out " + data + ".csv",
			"cv DATA --folds 2" + model,
			"tune DATA --grid lr=0.01,0.1 --folds 2 --outer-folds 2 --out t.json" + model, "rules m.json DATA",
			"explain m.json DATA --row 1", "explain m.json DATA", "report m.json DATA --out r.html", "plot m.json DATA --kind history --out p.svg",
			"export m.json --format fis --out m.fis", "import m.fis --out i.json",
		} {
			addKeys(now, strings.Fields(line)[0]+" ", s.json(strings.ReplaceAll(line, "DATA", data)))
		}
	}
	s.run("train diabetes --model stacked-tsk --loss quantile --out q.json" + quickly)
	addKeys(now, "eval ", s.json("eval q.json diabetes"))
	addKeys(now, "rules ", s.json("rules q.json"))
	addKeys(now, "distill ", s.json("distill iris --holdout 0.3 --out d.json"+quickly))
	addKeys(now, "distill ", s.json("distill iris --folds 2"+quickly))
	s.write("far.csv", strings.Repeat("1000,", 9)+"1000\n")
	addKeys(now, "predict ", s.json("predict m.json far.csv"))

	recorded := strings.FieldsFunc(s.read(path), func(r rune) bool { return r == '\n' })
	for _, line := range recorded {
		assert.True(t, now[line], "the docs promised this: %s", line)
		delete(now, line)
	}
	if *record {
		added := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(line string) bool { return !shows(docs, line) })
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(append(recorded, added...), "\n")+"\n"), 0o600))
	}
}

func readDocs(t *testing.T) (docs string) {
	for _, page := range append(testkit.Must(filepath.Glob("../../docs/*.md"))(t), "../../README.md") {
		docs += string(testkit.Must(os.ReadFile(page))(t))
	}
	return docs
}

// shows reports whether the docs name a line's flag, or its model, or every key on its path.
func shows(docs, line string) bool {
	name := strings.Fields(line)[1]
	if strings.HasPrefix(name, "-") {
		return regexp.MustCompile(`[^\w-]` + name + `[^\w-]`).MatchString(docs)
	}
	keys := regexp.MustCompile(`[\w-]+`).FindAllString(name, -1)
	return !slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(docs, "`"+strings.TrimSuffix(key, "_std")+"`") })
}

// addKeys adds the path and the type of each value in some JSON.
func addKeys(lines map[string]bool, path string, value any) {
	switch value := value.(type) {
	case nil:
		lines[path+" null"] = true
	case object:
		for key, inner := range value {
			if slices.ContainsFunc(keyedByName, func(suffix string) bool { return strings.HasSuffix(path, suffix) }) {
				key = "*"
			}
			addKeys(lines, path+"."+key, inner)
		}
	case []any:
		for _, inner := range value {
			addKeys(lines, path+"[]", inner)
		}
	default:
		lines[fmt.Sprintf("%s %T", path, value)] = true
	}
}

// keyedByName lists the objects whose keys are the user's columns or classes.
var keyedByName = []string{
	".per_class", ".per_target", ".scores", ".probabilities", ".contributions",
	".contributions_by_rules", ".effects", ".effects.*", ".importance", ".observed",
}
