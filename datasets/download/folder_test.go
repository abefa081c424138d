package download

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// TestDataFolder holds the reader and the catalogue against the real sets.
func TestDataFolder(t *testing.T) {
	dir := os.Getenv("FUZZYGRAD_DATA")
	if dir == "" {
		t.Skip("set FUZZYGRAD_DATA to a folder of the known data sets")
	}
	missing := map[string]int{"adult": 6465, "cleveland": 6, "vote": 392, "wisconsin": 16}
	categorical := map[string]int{"abalone": 1, "adult": 8, "vote": 16}
	for _, e := range catalogue() {
		t.Run(e.name, func(t *testing.T) {
			path := filepath.Join(dir, e.name+".csv.gz")
			if _, err := os.Stat(path); err != nil {
				t.Skip(err)
			}
			table, err := datasets.ReadFile(path)
			require.NoError(t, err)
			if slices.Contains([]string{"abalone", "orl", "texture"}, e.name) { // many whole numbers may be classes or quantities
				require.Len(t, table.Notes, 1)
				assert.Contains(t, table.Notes[0], map[bool]string{true: "--task classification", false: "--task regression"}[e.name == "abalone"])
				table, err = (&Source{Dir: dir}).Load(t.Context(), e.name)
				require.NoError(t, err)
			}
			require.NoError(t, table.Validate())
			require.NoError(t, e.checkShape(table))
			assert.Equal(t, e.task(), table.Task())
			assert.Empty(t, table.Notes)
			gaps, texts := 0, 0
			for _, c := range table.Features {
				gaps += len(c.Values) - len(slices.DeleteFunc(slices.Clone(c.Values), math.IsNaN))
				texts += min(len(c.Levels), 1)
			}
			assert.Equal(t, missing[e.name], gaps)
			assert.Equal(t, categorical[e.name], texts)
			if e.uci != nil {
				assert.Equal(t, e.uci.classSizes, classSizes(table))
			}
		})
	}
}
