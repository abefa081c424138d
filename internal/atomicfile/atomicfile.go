// Package atomicfile replaces files so that a failed or interrupted write
// leaves the old content whole.
package atomicfile

import (
	"bufio"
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
	target, err := resolve(path)
	if err == nil {
		err = replace(target, func(f io.Writer) error {
			buffered := bufio.NewWriter(f)
			if err := write(buffered); err != nil {
				return err
			}
			return buffered.Flush()
		})
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Check finds out whether [Write] could begin, and changes nothing.
func Check(path string) error {
	begun := errors.New("begun")
	if err := Write(path, func(io.Writer) error { return begun }); !errors.Is(err, begun) {
		return err
	}
	return nil
}

// resolve follows links, and refuses what a renaming would replace without asking.
func resolve(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	switch old, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", errors.Unwrap(err) // without the path, which Write names
	case !old.Mode().IsRegular():
		return "", errors.New("it exists and is not a regular file")
	case old.Mode().Perm()&0o222 == 0:
		return "", errors.New("it is read-only")
	}
	return path, nil
}
