// Package atomicfile replaces files so that a failed or interrupted write
// leaves the old content whole.
//
// It uses no library, as renameio, natefinch/atomic and moby's atomicwriter all
// fail on long names. The first lacks Windows, and the others ignore the umask.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write calls write on a temporary file beside path and, if all goes well,
// renames it to path. An existing file keeps its permissions, and a symbolic
// link keeps pointing at it. A read-only file is refused.
func Write(path string, write func(io.Writer) error) error {
	return inContext(path, replace(path, write))
}

// Check finds out whether [Write] could begin, and changes nothing.
func Check(path string) error {
	f, _, err := begin(path)
	if err == nil {
		err = errors.Join(f.Close(), os.Remove(f.Name()))
	}
	return inContext(path, err)
}

func inContext(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func replace(path string, write func(io.Writer) error) error {
	f, path, err := begin(path)
	if err != nil {
		return err
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }() // both fail after the renaming
	buffered := bufio.NewWriter(f)
	if err := write(buffered); err != nil {
		return err
	}
	if err := cmp.Or(buffered.Flush(), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// begin returns the temporary file, and the path that it is to have.
func begin(path string) (*os.File, string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666) // less the umask, which os.CreateTemp would not heed
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, "", cause(err)
	case !old.Mode().IsRegular():
		return nil, "", errors.New("it exists and is not a regular file")
	case old.Mode().Perm()&0o222 == 0:
		return nil, "", errors.New("it is read-only")
	default:
		mode = old.Mode().Perm()
	}
	f, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, "", cause(err)
	}
	if old != nil {
		_ = f.Chmod(mode) // some file systems have no permissions
	}
	return f, path, nil
}

// cause drops the path from an error, as the caller names the one that the user knows.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
