// Package api_test holds the Go API to testdata/promised.txt; see docs/compatibility.md.
package api_test

import (
	"flag"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var record = flag.Bool("record", false, "complete the lines of testdata/promised.txt that hold only a name, and sort it")

func TestThePromisedNamesStay(t *testing.T) {
	const path = "testdata/promised.txt"
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines, today := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }), load(t)
	require.NotEmpty(t, lines)
	for i, line := range lines {
		switch now := today.line(line); {
		case now == "":
			t.Errorf("a promised name has gone: %s", line)
		case *record && !strings.Contains(line, " "):
			lines[i] = now
		case now != line:
			t.Errorf("a promised name has changed:\nwas %s\nnow %s", line, now)
		}
	}
	if *record && !t.Failed() {
		slices.Sort(lines)
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(slices.Compact(lines), "\n")+"\n"), 0o600))
	}
}

// load reads the module's public packages from the compiler's export data.
func load(t *testing.T) api {
	list := func(args ...string) []string {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Stderr = "../..", os.Stderr
		out, err := cmd.Output()
		require.NoError(t, err)
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	}
	public := slices.DeleteFunc(list("-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."),
		func(path string) bool { return strings.Contains(path, "/internal/") })
	exports := map[string]string{}
	for _, line := range list(append([]string{"-export", "-f", "{{.ImportPath}}\t{{.Export}}\t{{.Dir}}"}, public...)...) {
		fields := strings.Split(line, "\t")
		exports[fields[0]] = fields[1]
		_, err := os.ReadDir(fields[2]) // or go test would reuse its result after the package changed
		require.NoError(t, err)
	}
	reader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	all := api{}
	for _, path := range public {
		pkg, err := reader.Import(path)
		require.NoError(t, err)
		all[pkg.Name()] = pkg
	}
	return all
}

func TestWhatCountsAsABreak(t *testing.T) {
	const source = `package p
		type Shape interface{ Area() float64 }
		type Box struct{ Side float64; Label string }
		func (Box) Area() float64 { return 0 }
		func (Box) Grow(by int) {}
		func New(sides ...float64) *Box { return nil }
		func Helper() {}
		const Unit float64 = 1`
	promised := []string{
		"p.Shape interface{Area() float64}", "p.Box struct", "p.Box implements p.Shape", "p.Box.Side field float64",
		"p.Box.Grow method(int)", "p.New func(...float64) *p.Box", "p.Unit const float64",
	}
	for _, c := range []struct {
		name, old, new string
		broken         int
	}{
		{"a function goes", "func New", "func Make", 1},
		{"a parameter changes", "...float64", "[]float64", 1},
		{"a result changes", ") *Box", ") Shape", 1},
		{"a field goes", "Side float64;", "", 1},
		{"a field changes", "Side float64", "Side int", 1},
		{"a constant changes its type", "Unit float64", "Unit int", 1},
		{"a method needs a pointer", "(Box) Grow", "(*Box) Grow", 1},
		{"a type stops implementing", "(Box) Area", "(Box) Size", 1},
		{"an interface gains a method", "interface{", "interface{ Grow(int);", 1},
		{"an interface embeds another", "interface{", "interface{ error;", 2},
		{"a parameter is renamed", "by int", "n int", 0},
		{"another field goes", "; Label string", "", 0},
		{"another function goes", "func Helper() {}", "", 0},
		{"a field moves to an embedded struct", "type Box struct{ Side float64;", "type size struct{ Side float64 }; type Box struct{ size;", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Contains(t, source, c.old)
			files := token.NewFileSet()
			file, err := parser.ParseFile(files, "p.go", strings.Replace(source, c.old, c.new, 1), 0)
			require.NoError(t, err)
			pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
			require.NoError(t, err)
			assert.Len(t, slices.DeleteFunc(slices.Clone(promised), func(line string) bool { return api{"p": pkg}.line(line) == line }), c.broken)
		})
	}
}
