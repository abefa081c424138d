package export

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
	"github.com/fuzzygrad/fuzzygrad/models"
)

func TestThePythonInTheDocsAgreesWithPredict(t *testing.T) {
	needPython(t)
	page := testkit.Must(os.ReadFile("../../docs/exchange.md"))(t)
	snippet := regexp.MustCompile("(?s)```python\r?\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, snippet)

	const header = "weight,cylinders,region,sold,made,wait,y\n"
	for name, c := range map[string]struct {
		fraction, date, rows string // of the training file, and the new rows
		options              []datasets.Option
	}{
		"values": {".5", "2024-%02[2]d-%02[1]d", `2100.5,8,NA,true,2024-03-04,1:30,0
,4.0,EU,FALSE,2024-05-06 13:05:00,26:05:09,0
NA,5,Mars,,,,0
 1e9 ,,?,maybe,1999-12-31,-0:10,0
`, []datasets.Option{datasets.WithTask(datasets.Regression)}},
		"classes, in other spellings": {",5", "%02d/%02d/2024", `"2100,5",6,NA,true,03/04/2024,1:30,0
-1,none,none,false,2024-03-04,none,0
`, []datasets.Option{datasets.WithTask(datasets.Classification), datasets.Missing("none", "-1")}},
	} {
		t.Run(name, func(t *testing.T) {
			var train strings.Builder
			for i := range 60 {
				weight := fmt.Sprintf(`"%d%s"`, 2000+7*i, c.fraction)
				if i%11 == 0 {
					weight = ""
				}
				fmt.Fprintf(&train, "%s,%d,%s,%t,%s,%d:%02d,%d\n",
					weight, 4+2*(i%3), []string{"NA", "EU", "AS", ""}[i%4], i%5 < 2, fmt.Sprintf(c.date, 1+i%28, 1+i%12), i%9, i, (i%3+i%4+i/20)%3)
			}
			m := fit(t, changed(func(s *models.Spec) { s.Safeguards = true }), readTable(t, header+train.String(), append(c.options, datasets.Categorical("cylinders"))...))
			fields := m.Schema().Features
			require.Contains(t, fields[2].Levels, "NA")
			require.Equal(t, []datasets.Unit{datasets.Date, datasets.Duration}, []datasets.Unit{fields[4].Unit, fields[5].Unit})

			dir := t.TempDir()
			require.NoError(t, testkit.Must(ONNX(m))(t).SaveFile(filepath.Join(dir, "model.onnx")))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "new.csv"), []byte(header+c.rows), 0o600))
			python := exec.CommandContext(t.Context(), os.Getenv("FUZZYGRAD_PYTHON"), "-c", string(snippet[1])+"print(json.dumps(result.tolist()))")
			python.Dir, python.Stderr = dir, os.Stderr
			var got [][]float64
			require.NoError(t, json.Unmarshal(testkit.Must(python.Output())(t), &got))

			p := testkit.Must(m.Predict(readTable(t, header+c.rows, datasets.WithSchema(m.Schema()))))(t)
			want := p.Values
			if p.Probabilities != nil {
				want = p.Probabilities
			}
			agree(t, want.RawMatrix().Data, slices.Concat(got...), 1e-9, 1)
		})
	}
}
