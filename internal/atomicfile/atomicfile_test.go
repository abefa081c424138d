package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

func TestPermissions(t *testing.T) {
	dir := t.TempDir()
	path, usual := filepath.Join(dir, "model.json"), filepath.Join(dir, "usual")
	nothing := func(io.Writer) error { return nil }
	mode := func(path string) fs.FileMode {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	require.NoError(t, atomicfile.Check(path))
	assert.NoFileExists(t, path)
	require.NoError(t, errors.Join(atomicfile.Write(path, nothing), os.WriteFile(usual, nil, 0o666)))
	assert.Equal(t, mode(usual), mode(path), "a new file heeds the umask")

	require.NoError(t, errors.Join(os.Chmod(path, 0o660), os.Chmod(usual, 0o660), atomicfile.Write(path, nothing)))
	assert.Equal(t, mode(usual), mode(path), "an old one keeps its permissions")

	require.NoError(t, os.Chmod(path, 0o444))
	assert.ErrorContains(t, atomicfile.Check(path), "read-only")
	assert.ErrorContains(t, atomicfile.Write(path, nothing), "read-only")

	assert.Panics(t, func() { _ = atomicfile.Write(usual, func(io.Writer) error { panic("my bug") }) })
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2, "no temporary file stays behind")
}

func TestALinkKeepsPointingAtTheFile(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "model.json"), filepath.Join(t.TempDir(), "latest")
	require.NoError(t, errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link)))
	require.NoError(t, atomicfile.Write(link, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	}))
	got, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "new", string(got))
}

func TestAnErrorNamesThePathThatWasGiven(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "model.json")
	err := atomicfile.Check(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "writing "+path+": no such file or directory")
}

func TestTheLongestNameCanBeWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 255))
	require.NoError(t, atomicfile.Write(path, func(io.Writer) error { return nil }))
	assert.FileExists(t, path)
}
