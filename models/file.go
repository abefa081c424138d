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
	"github.com/fuzzygrad/fuzzygrad/internal/component"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/format1"
	"github.com/fuzzygrad/fuzzygrad/internal/jsonstream"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

const (
	formatName    = "fuzzygrad-model"
	formatVersion = 2
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// common is the keys that all versions have; see docs/model-file.md.
type common struct {
	header
	Name       string            `json:"name"`
	Precision  graph.Precision   `json:"precision"`
	Schema     datasets.Schema   `json:"schema"`
	Inputs     []prep.Coding     `json:"inputs"`
	Outputs    []prep.Coding     `json:"outputs"`
	LogitScale float64           `json:"logit_scale"`
	RuleShares component.Numbers `json:"rule_shares,omitzero"`
	Record     lenient[Record]   `json:"record"`
	History    lenient[History]  `json:"history"`
}

type file struct {
	common
	decisions
	Network    component.Saved   `json:"network"`
	Head       *component.Saved  `json:"head,omitempty"`
	Parameters []component.Array `json:"parameters"`
	Gram       component.Numbers `json:"gram,omitzero"`
}

// decode reads a file of any version.
func (f *file) decode(data []byte, version int) (err error) {
	if version == formatVersion {
		return component.Strictly(data, f)
	}
	var old struct {
		common
		format1.Network
	}
	if err = component.Strictly(data, &old); err == nil {
		f.common = old.common
		f.Network, f.Parameters, err = old.Migrate()
	}
	return err
}

// lenient is a part of the file that predictions do not depend on. Later
// releases may add keys to it without a new version.
type lenient[T any] struct{ value T }

func (l lenient[T]) MarshalJSON() ([]byte, error)     { return json.Marshal(l.value) }
func (l *lenient[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &l.value) }

// Save writes the model as JSON, with exact weights, a piece at a time.
func (m *Model) Save(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return err
	}
	if w == nil {
		return errors.New("models: there is no writer to save to")
	}
	params := graph.ParamsOf(m.module, m.head)
	f := file{Parameters: component.Arrays(params), Gram: m.gram, decisions: m.decisions, common: common{
		header: header{formatName, formatVersion}, Name: m.name, Precision: m.precision,
		Schema: m.encoder.Schema, Inputs: m.encoder.Inputs, Outputs: m.encoder.Outputs, LogitScale: m.logitScale,
		RuleShares: m.shares, Record: lenient[Record]{m.record}, History: lenient[History]{m.history},
	}}
	var err error
	if f.Network, err = registry.Encode(m.module, params); err == nil && m.head != nil {
		f.Head = new(component.Saved)
		*f.Head, err = registry.Encode(m.head, params)
	}
	if err == nil {
		err = jsonstream.Encode(w, f)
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
	if err = f.decode(data, h.Version); err == nil {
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
	params, err := component.Params(f.Parameters)
	if err != nil {
		return nil, err
	}
	var head losses.Head
	decoder := registry.Decoder(params)
	module, err := component.Decode[layers.Module](decoder, f.Network)
	if err == nil && f.Head != nil {
		head, err = component.Decode[losses.Head](decoder, *f.Head)
	}
	if err != nil {
		return nil, err
	}
	if p := decoder.Unused(); p != nil {
		return nil, fmt.Errorf("the network has no place for the parameter %q", p.Name)
	}
	m, err := checkedModel(f.Name, f.Precision, &prep.Encoder{Schema: f.Schema, Inputs: f.Inputs, Outputs: f.Outputs}, module, head, f.LogitScale)
	if err != nil {
		return nil, err
	}
	m.shares, m.gram, m.record, m.history = f.RuleShares, f.Gram, f.Record.value, f.History.value
	if m.decisions = f.decisions; f.check(m.encoder) != nil {
		return nil, f.check(m.encoder)
	}
	if m.shares != nil && (len(m.shares) != m.surveyed || m.surveyed == 0 || slices.Min(m.shares) < 0) {
		return nil, fmt.Errorf("its %d rules do not have a share each", m.surveyed)
	}
	if columns := coefficientsOf(m.module) / len(m.decodings); m.gram != nil && len(m.gram) != columns*columns {
		return nil, fmt.Errorf("its gram is not a square of %d columns", columns)
	}
	return m, nil
}
