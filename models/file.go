package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

const (
	formatName    = "fuzzygrad-model"
	formatVersion = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// file is version 1 of the format, which docs/model-file.md describes.
type file struct {
	header
	Name       string           `json:"name"`
	Precision  graph.Precision  `json:"precision"`
	Schema     datasets.Schema  `json:"schema"`
	Inputs     []prep.Coding    `json:"inputs"`
	Outputs    []prep.Coding    `json:"outputs"`
	Membership savedComponent   `json:"membership"`
	TNorm      savedComponent   `json:"t_norm"`
	Normaliser savedComponent   `json:"normaliser"`
	Order      int              `json:"order"`
	Parameters map[string]array `json:"parameters"`
	LogitScale float64          `json:"logit_scale"`
	Record     lenient[Record]  `json:"record"`
	History    lenient[History] `json:"history"`
}

// lenient is a part of the file that predictions do not depend on. Later
// releases may add keys to it without a new version.
type lenient[T any] struct{ value T }

func (l lenient[T]) MarshalJSON() ([]byte, error)     { return json.Marshal(l.value) }
func (l *lenient[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &l.value) }

type array struct {
	Shape []int   `json:"shape"`
	Data  numbers `json:"data"`
}

// numbers refuses null, which encoding/json would read as zero.
type numbers []float64

func (n *numbers) UnmarshalJSON(data []byte) error {
	if bytes.Contains(data, []byte("null")) {
		return errors.New("a weight is null")
	}
	return json.Unmarshal(data, (*[]float64)(n))
}

// Save writes the model as JSON, with exact weights.
func (m *Model) Save(w io.Writer) error {
	f := file{
		header: header{formatName, formatVersion}, Name: m.name, Precision: m.precision,
		Schema: m.encoder.schema, Inputs: m.encoder.inputs, Outputs: m.encoder.outputs,
		Order: m.network.Consequent.Order, Parameters: map[string]array{},
		LogitScale: m.logitScale, Record: lenient[Record]{m.record}, History: lenient[History]{m.history},
	}
	for _, s := range m.network.slots() {
		if p := *s.param; p != nil {
			f.Parameters[s.name] = array{p.Shape, p.Data}
		}
	}
	var errs [3]error
	f.Membership, errs[0] = saveComponent(m.network.Antecedent.Membership)
	f.TNorm, errs[1] = saveComponent(m.network.Antecedent.TNorm)
	f.Normaliser, errs[2] = saveComponent(m.network.Antecedent.Normaliser)
	err := errors.Join(errs[:]...)
	if err == nil {
		err = json.NewEncoder(w).Encode(f)
	}
	if err != nil {
		return fmt.Errorf("models: saving: %w", err)
	}
	return nil
}

// SaveFile saves the model at path. If that fails, what was there stays whole.
func (m *Model) SaveFile(path string) error { return atomicfile.Write(path, m.Save) }

// Load reads a model that [Model.Save] wrote, in this or an earlier release.
// Its memory grows in proportion to the input, which io.LimitReader can bound.
func Load(r io.Reader) (*Model, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("models: loading: %w", err)
	}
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
		return nil, fmt.Errorf("models: the model file is inconsistent: %w", err)
	}
	return m, nil
}

// LoadFile loads the model saved at path.
func LoadFile(path string) (*Model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Load(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (f *file) model() (*Model, error) {
	e := &encoder{f.Schema, f.Inputs, f.Outputs}
	if err := e.check(); err != nil {
		return nil, err
	}
	if !(f.LogitScale > 0) || f.Order < 0 || f.Order > maxOrder {
		return nil, fmt.Errorf("no model has a logit scale of %v and order %d", f.LogitScale, f.Order)
	}
	n, err := f.network()
	if err != nil {
		return nil, err
	}
	m := newModel(f.Name, f.Precision, e, n)
	m.logitScale, m.record, m.history = f.LogitScale, f.Record.value, f.History.value
	// Building the graph checks the remaining shapes and the components' settings.
	_, err = m.output.Apply(mat.NewDense(1, len(f.Inputs), nil))
	return m, err
}

func (f *file) network() (*Network, error) {
	n := &Network{Consequent: layers.Consequent{Order: f.Order}}
	a, c := &n.Antecedent, &n.Consequent
	var errs [3]error
	a.Membership, errs[0] = loadComponent[layers.Membership](f.Membership)
	a.TNorm, errs[1] = loadComponent[layers.TNorm](f.TNorm)
	a.Normaliser, errs[2] = loadComponent[layers.Normaliser](f.Normaliser)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for _, s := range n.slots() {
		if saved, ok := f.Parameters[s.name]; ok {
			*s.param = &graph.Param{Name: s.name, Role: s.role, Shape: saved.Shape, Data: saved.Data}
			delete(f.Parameters, s.name)
		}
	}
	rank := func(p *graph.Param) int {
		if p == nil || len(p.Data) == 0 {
			return 0
		}
		return len(p.Shape)
	}
	_, spreadless := a.Membership.(layers.Spreadless)
	if len(f.Parameters) > 0 || rank(a.Centre) != 2 || spreadless != (a.Spread == nil) || rank(c.Bias) != 2 ||
		!slices.Equal(c.Bias.Shape, []int{n.rules(), len(f.Outputs)}) ||
		f.Order > 0 && rank(c.Slope) != 3 || f.Order == 0 && (c.Slope != nil || c.Support != nil) {
		return nil, errors.New("its parameters do not suit its components, order and outputs")
	}
	return n, nil
}

// check reports what is wrong with an encoder read from a file.
func (e *encoder) check() error {
	oneRow := func(fields []datasets.Field) (columns []datasets.Column) {
		for _, f := range fields {
			columns = append(columns, datasets.Column{Field: f, Values: []float64{0}})
		}
		return columns
	}
	sample := datasets.Table{Features: oneRow(e.schema.Features), Targets: oneRow(e.schema.Targets)}
	if err := errors.Join(sample.Validate(), prep.Check(e.inputs, e.schema.Features), prep.Check(e.outputs, e.schema.Targets)); err != nil {
		return err
	}
	if len(e.inputs) == 0 || len(e.outputs) == 0 || len(e.outputs) != max(len(e.schema.Targets), len(e.classes())) {
		return fmt.Errorf("%d inputs and %d outputs do not suit the schema", len(e.inputs), len(e.outputs))
	}
	if slices.ContainsFunc(e.inputs, prep.Coding.Constant) {
		return errors.New("an input has no range")
	}
	return nil
}
