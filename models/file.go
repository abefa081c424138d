package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/jsonstream"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

const (
	formatName    = "fuzzygrad-model"
	formatVersion = 2
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// file is the format that docs/model-file.md describes. Version 2 only adds keys to version 1.
type file struct {
	header
	Name      string          `json:"name"`
	Precision graph.Precision `json:"precision"`
	Schema    datasets.Schema `json:"schema"`
	Inputs    []prep.Coding   `json:"inputs"`
	Outputs   []prep.Coding   `json:"outputs"`
	savedNetwork
	LogitScale float64             `json:"logit_scale"`
	RuleShares complete[[]float64] `json:"rule_shares,omitzero"`
	Record     lenient[Record]     `json:"record"`
	History    lenient[History]    `json:"history"`
}

// lenient is a part of the file that predictions do not depend on. Later
// releases may add keys to it without a new version.
type lenient[T any] struct{ value T }

func (l lenient[T]) MarshalJSON() ([]byte, error)     { return json.Marshal(l.value) }
func (l *lenient[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &l.value) }

// complete refuses null, which encoding/json would read as zero.
type complete[T any] struct{ value T }

func (c complete[T]) Unwrap() any                  { return c.value }
func (c complete[T]) MarshalJSON() ([]byte, error) { return json.Marshal(c.value) }

func (c *complete[T]) UnmarshalJSON(data []byte) error {
	if bytes.Contains(data, []byte("null")) {
		return errors.New("a number is null")
	}
	if !bytes.ContainsRune(data, '{') { // with no keys to check, spare the decoder's copy
		return json.Unmarshal(data, &c.value)
	}
	return decodeStrictly(data, &c.value)
}

// Save writes the model as JSON, with exact weights, a piece at a time.
func (m *Model) Save(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return err
	}
	if w == nil {
		return errors.New("models: there is no writer to save to")
	}
	network, err := saveNetwork(m.network)
	if err == nil {
		err = jsonstream.Encode(w, file{
			header: header{formatName, formatVersion}, Name: m.name, Precision: m.precision,
			Schema: m.encoder.schema, Inputs: m.encoder.inputs, Outputs: m.encoder.outputs,
			savedNetwork: network, LogitScale: m.logitScale, RuleShares: complete[[]float64]{m.shares},
			Record: lenient[Record]{m.record}, History: lenient[History]{m.history},
		})
	}
	if err != nil {
		return fmt.Errorf("models: saving: %w", err)
	}
	return nil
}

// SaveFile saves the model at path. If that fails, what was there stays whole.
func (m *Model) SaveFile(path string) error { return atomicfile.Write(path, m.Save) }

// MarshalJSON implements json.Marshaler by [Model.Save].
func (m *Model) MarshalJSON() ([]byte, error) {
	var file bytes.Buffer
	err := m.Save(&file)
	return file.Bytes(), err
}

// UnmarshalJSON implements json.Unmarshaler by [Load], for a Model that is not in use.
func (m *Model) UnmarshalJSON(data []byte) error {
	loaded, err := LoadWithin(bytes.NewReader(data), len(data))
	if err == nil {
		*m = *loaded
	}
	return err
}

// LoadLimit is the most bytes that [Load] reads: about ten million parameters.
const LoadLimit = 250_000_000

// Load reads a model that [Model.Save] wrote, in this or an earlier release. Its
// memory grows in proportion to the input, so it refuses more than [LoadLimit].
func Load(r io.Reader) (*Model, error) { return LoadWithin(r, LoadLimit) }

// LoadWithin is [Load] with another limit on the size of the file.
func LoadWithin(r io.Reader, maxBytes int) (*Model, error) {
	if r == nil {
		return nil, errors.New("models: there is no reader to load from")
	}
	data, err := io.ReadAll(io.LimitReader(r, min(int64(maxBytes), math.MaxInt64-1)+1))
	if err != nil {
		return nil, fmt.Errorf("models: loading: %w", err)
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("models: the model file is above the limit of %d bytes; raise it with LoadWithin (--limit bytes=N)", maxBytes)
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF")) // as some editors begin a file
	var h header
	err = json.Unmarshal(data, &h)
	switch {
	case err != nil && bytes.Contains(data, []byte(formatName)):
		return nil, fmt.Errorf("models: the model file is truncated or damaged: %w", err)
	case err != nil || h.Format != formatName || h.Version < 1:
		return nil, errors.New("models: this is not a fuzzygrad model file")
	case h.Version > formatVersion:
		return nil, fmt.Errorf("models: the model file has format version %d, newer than this release's %d; upgrade fuzzygrad", h.Version, formatVersion)
	}
	var f file
	var m *Model
	if err = decodeStrictly(data, &f); err == nil {
		m, err = f.model()
	}
	if err != nil {
		return nil, errs.Wrap(err, "models: the model file is inconsistent")
	}
	return m, nil
}

// LoadFile loads the model saved at path.
func LoadFile(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	m, err := Load(f)
	if err != nil {
		return nil, errs.Wrap(err, "models: %s", path)
	}
	return m, nil
}

func (f *file) model() (*Model, error) {
	n, err := f.network()
	if err != nil {
		return nil, err
	}
	m, err := checkedModel(f.Name, f.Precision, &encoder{f.Schema, f.Inputs, f.Outputs}, n, f.LogitScale)
	if err != nil {
		return nil, err
	}
	m.shares, m.record, m.history = f.RuleShares.value, f.Record.value, f.History.value
	if m.shares != nil && (len(m.shares) != n.rules() || slices.Min(m.shares) < 0) {
		return nil, fmt.Errorf("its %d rules do not have a share each", n.rules())
	}
	return m, nil
}
