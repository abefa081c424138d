package download

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// fetchOpenML downloads a set's ARFF file and verifies its checksum.
func (s *Source) fetchOpenML(ctx context.Context, e entry) (*datasets.Table, error) {
	s.logf("downloading %s from OpenML (id %d) into %s", e.name, e.openML, s.Dir)
	var about struct {
		Set struct {
			URL      string
			Checksum string `json:"md5_checksum"`
		} `json:"data_set_description"`
	}
	if err := s.askOpenML(ctx, "data", e.openML, &about); err != nil {
		return nil, err
	}
	if about.Set.URL == "" || about.Set.Checksum == "" {
		return nil, errors.New("OpenML's description lacks the file's address or checksum")
	}
	targets, ignored, err := s.columnRoles(ctx, e.openML)
	if err != nil {
		return nil, err
	}
	var arff []byte
	err = s.get(ctx, about.Set.URL, func(body []byte) error {
		if sum := fmt.Sprintf("%x", md5.Sum(body)); !strings.EqualFold(sum, about.Set.Checksum) {
			return fmt.Errorf("the file's MD5 checksum is %s, not %.32q; it begins %.60q", sum, about.Set.Checksum, body)
		}
		arff = body
		return nil
	})
	if err != nil {
		return nil, err
	}
	t, err := datasets.Read(bytes.NewReader(arff),
		datasets.Target(targets...), datasets.Ignore(ignored...), datasets.WithTask(e.task()))
	if err != nil {
		return nil, fmt.Errorf("reading the download: %w", err)
	}
	if extra := len(t.Features) - e.features; e.dropLeading && extra > 0 {
		t.Features = t.Features[extra:]
	}
	for j, c := range t.Features {
		t.Features[j].Name = strings.TrimSuffix(c.Name, ":") // as every name in magic ends
	}
	return t, nil
}

// columnRoles returns the names of a set's target and of the columns that
// OpenML marks as no features.
func (s *Source) columnRoles(ctx context.Context, id int) (targets, ignored []string, err error) {
	var reply struct {
		List struct {
			Columns []struct {
				Name         string
				IsTarget     bool `json:"is_target,string"`
				IsIgnored    bool `json:"is_ignore,string"`
				IsIdentifier bool `json:"is_row_identifier,string"`
			} `json:"feature"`
		} `json:"data_features"`
	}
	if err := s.askOpenML(ctx, "data/features", id, &reply); err != nil {
		return nil, nil, err
	}
	for _, c := range reply.List.Columns {
		switch {
		case c.IsTarget:
			targets = append(targets, c.Name)
		case c.IsIgnored, c.IsIdentifier:
			ignored = append(ignored, c.Name)
		}
	}
	if len(targets) != 1 {
		return nil, nil, fmt.Errorf("OpenML marks %d columns as the target, not one", len(targets))
	}
	return targets, ignored, nil
}

func (s *Source) askOpenML(ctx context.Context, topic string, id int, reply any) error {
	url := fmt.Sprintf("%s/api/v1/json/%s/%d", strings.TrimSuffix(s.OpenML, "/"), topic, id)
	return s.get(ctx, url, func(body []byte) error {
		if err := json.Unmarshal(body, reply); err != nil {
			return fmt.Errorf("the reply, which begins %.60q, is not the JSON expected: %w", body, err)
		}
		return nil
	})
}
