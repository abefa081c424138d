package models

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
	"github.com/fuzzygrad/fuzzygrad/internal/component"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/jsonstream"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// Checkpoints tells how to save a run, and what to resume. A resumed run ends as
// the whole one would have, bit for bit, on the same kind of processor.
type Checkpoints struct {
	// Save, unless nil, gets one after Every so many epochs, if that is positive, and one
	// when the run ends or its context does. An error from it ends the run.
	Save  func(*Checkpoint) error
	Every int
	// Resume, unless nil, is where to go on from. It must be of the same rows and settings,
	// but the run may be made longer.
	Resume *Checkpoint
}

// A Checkpoint holds the state of a run: its parameters, optimizer, order of rows and random numbers.
type Checkpoint struct{ state checkpointState }

type checkpointState struct {
	header
	// Run is a hash of the data and of the settings that a step depends on.
	Run string `json:"run"`
	course
	Params    [][]float64 `json:"parameters"`
	Optimizer [][]float64 `json:"optimizer"`
	Random    [2][]byte   `json:"random"`
}

var checkpointHeader = header{"fuzzygrad-checkpoint", 1}

// Epochs returns the number that the run had finished.
func (c *Checkpoint) Epochs() int { return len(c.state.History.Loss) }

// SaveFile saves the checkpoint at path. If that fails, what was there stays whole.
func (c *Checkpoint) SaveFile(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return jsonstream.Encode(w, c.state) })
}

// LoadCheckpoint reads one that [Checkpoint.SaveFile] wrote in this release.
func LoadCheckpoint(path string) (*Checkpoint, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var c Checkpoint
	if err := component.Strictly(data, &c.state); err != nil || c.state.header != checkpointHeader {
		return nil, fmt.Errorf("models: %s is not a whole checkpoint of this release", path)
	}
	return &c, nil
}

// fingerprint hashes the settings, the data and the formula of the loss, before the first step.
func (t *Trainer) fingerprint(loss graph.Expr) string {
	s, hash := t.settings, fnv.New128a()
	_, _ = fmt.Fprintf(hash, "%T%v", s.Optimizer, []any{s.Optimizer, t.problem.Name, t.rate, t.batch, s.FillBatches, s.Frozen, s.Precision, s.Seed, s.Schedule == nil})
	for _, m := range slices.Concat(t.problem.Data, t.problem.Validation) {
		for i := range rowsOf(m) {
			_ = binary.Write(hash, binary.LittleEndian, m.RawRowView(i)) // a hash never fails
		}
	}
	places := map[graph.Expr]int{}
	var write func(x graph.Expr) int
	write = func(x graph.Expr) int {
		if _, seen := places[x]; !seen {
			d, operands := x.Definition(), []int{}
			for _, operand := range d.Operands {
				operands = append(operands, write(operand))
			}
			if d.Op == "" && len(x.Shape()) == 0 {
				d.Settings, _ = x.Eval() // a leaf always has a value
			}
			_, _ = fmt.Fprint(hash, d.Op, d.Settings, operands, x.Shape())
			places[x] = len(places)
		}
		return places[x]
	}
	write(loss)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (t *Trainer) checkpoint() (err error) {
	if c := t.settings.Checkpoints; c == nil || c.Save == nil {
		return nil
	}
	s := checkpointState{header: checkpointHeader, Run: t.run, course: graph.Clone(t.course), Params: t.values(nil)}
	for i, source := range t.sources {
		s.Random[i], _ = source.MarshalBinary() // which never fails
	}
	if s.Optimizer, err = t.solver.(optimizers.Resumable).State(); err == nil {
		err = t.settings.Checkpoints.Save(&Checkpoint{s})
	}
	return errs.Wrap(err, "models: saving a checkpoint")
}

// resume readies a new trainer for its checkpoints.
func (t *Trainer) resume(loss graph.Expr) error {
	c := t.settings.Checkpoints
	if c == nil {
		return nil
	}
	solver, ok := t.solver.(optimizers.Resumable)
	if !ok {
		return fmt.Errorf("models: checkpoints need a solver that is an optimizers.Resumable, and that of %T is not", t.settings.Optimizer)
	}
	if t.run = t.fingerprint(loss); c.Resume == nil {
		_, err := solver.State()
		return err
	}
	s := graph.Clone(c.Resume.state)
	switch {
	case s.Run != t.run:
		return errors.New("models: the checkpoint is of a run with other rows, another network or other settings")
	case !t.suits(s) || errors.Join(t.sources[0].UnmarshalBinary(s.Random[0]), t.sources[1].UnmarshalBinary(s.Random[1])) != nil:
		return errors.New("models: the checkpoint is damaged")
	case s.Taken > t.steps:
		return fmt.Errorf("models: the checkpoint is after step %d, but the run has only %d", s.Taken, t.steps)
	}
	for i, p := range t.params {
		copy(p.Data, s.Params[i])
	}
	t.course = s.course
	return solver.Restore(s.Optimizer)
}

// suits reports whether the sizes and indices of a state are those of this run.
func (t *Trainer) suits(s checkpointState) bool {
	fits := func(values [][]float64) bool {
		return slices.EqualFunc(values, t.params, func(v []float64, p *graph.Param) bool { return len(v) == len(p.Data) })
	}
	h, judged := s.History, 0
	if t.problem.Validation != nil {
		judged = len(h.Loss)
	}
	return fits(s.Params) && (s.Best == nil || fits(s.Best)) && s.Taken >= 0 && s.Rows >= 0 &&
		h.BestEpoch >= 0 && h.BestEpoch <= len(h.Loss) && len(h.ValidationLoss) == judged &&
		(t.problem.Sampler != nil || slices.Equal(slices.Sorted(slices.Values(s.Order)), t.course.Order))
}
