package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAllFitALine(t *testing.T) {
	dir, text := t.TempDir(), "x,target\n"
	var out strings.Builder
	require.ErrorContains(t, run(t.Context(), dir, &out), "no CSV file")
	for i := range 40 {
		text += fmt.Sprintf("%d,%d\n", i, 3*i)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "line.csv"), []byte(text), 0o600))
	require.NoError(t, run(t.Context(), dir, &out))
	assert.Regexp(t, `\nline( +(0\.99|1\.00)\d\d){5}\n\nregression`, out.String())
}
