package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

var record = flag.Bool("record", false, "add what is new to testdata/interface.txt; it never removes a line")

// Scripts rely on every line of testdata/interface.txt.
func TestTheInterfaceOnlyGrows(t *testing.T) {
	path := testkit.Must(filepath.Abs("testdata/interface.txt"))(t)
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
	addKeys(now, "distill ", s.json("distill iris --holdout 0.3 --out d.json"+quickly))
	addKeys(now, "distill ", s.json("distill iris --folds 2"+quickly))

	recorded := strings.FieldsFunc(s.read(path), func(r rune) bool { return r == '\n' })
	for _, line := range recorded {
		assert.True(t, now[line], "this was released, and must stay: %s", line)
		delete(now, line)
	}
	if added := slices.Sorted(maps.Keys(now)); *record {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(append(recorded, added...), "\n")+"\n"), 0o600))
	} else {
		assert.Empty(t, added, "run this test with -record")
	}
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
