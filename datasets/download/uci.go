package download

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// fetchUCI downloads a set's archive and verifies the sizes of its classes.
func (s *Source) fetchUCI(ctx context.Context, e entry) (*datasets.Table, error) {
	s.logf("downloading %s from UCI into %s; with no published checksum, only its shape and class sizes are verified",
		e.name, s.Dir)
	var text []byte
	err := s.get(ctx, strings.TrimSuffix(s.UCI, "/")+"/static/public/"+e.uci.path, func(zipped []byte) (err error) {
		if text, err = unzip(zipped, e.uci.members); err != nil {
			return fmt.Errorf("unpacking the download: %w", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	t, err := datasets.Read(bytes.NewReader(text),
		datasets.Header(false), datasets.Target(e.uci.target), datasets.WithTask(e.task()))
	if err != nil {
		return nil, fmt.Errorf("reading the download: %w", err)
	}
	if sizes := classSizes(t); !slices.Equal(sizes, e.uci.classSizes) {
		return nil, fmt.Errorf("the download has classes of %v rows, but should have %v", sizes, e.uci.classSizes)
	}
	for j := range min(len(t.Features), len(e.uci.names)) {
		t.Features[j].Name = e.uci.names[j]
	}
	return t, nil
}

func classSizes(t *datasets.Table) []int {
	sizes := make([]int, len(t.Classes()))
	for _, k := range t.Labels() {
		sizes[k]++
	}
	return sizes
}

// unzip returns the lines of the named members, one file after another.
func unzip(zipped []byte, members []string) ([]byte, error) {
	files, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return nil, err
	}
	var texts [][]byte
	for _, name := range members {
		f, err := files.Open(name)
		if err != nil {
			return nil, err
		}
		text, err := readBounded(f)
		if err := errors.Join(err, f.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		texts = append(texts, text)
	}
	return bytes.Join(texts, []byte("\n")), nil
}
