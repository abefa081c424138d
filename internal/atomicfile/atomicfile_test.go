package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
)

func TestWriteReplacesOrLeavesWhole(t *testing.T) {
	for want, failure := range map[string]error{"new": nil, "old": errors.New("disk full")} {
		dir := t.TempDir()
		path := filepath.Join(dir, "model.json")
		require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))

		err := atomicfile.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, failure)
		})
		require.ErrorIs(t, err, failure)

		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 1, "no temporary file stays behind")
	}
}

func TestWriteRefusesADirectory(t *testing.T) {
	err := atomicfile.Write(t.TempDir(), func(io.Writer) error { return nil })
	assert.ErrorContains(t, err, "not a regular file")
}
