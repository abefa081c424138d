//go:build !windows

package atomicfile

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

func replace(path string, write func(io.Writer) error) error {
	f, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // without the temporary name, which the user does not know
	}
	defer func() { _ = f.Cleanup() }() // only after another failure is there anything to remove
	if err := write(f); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}
