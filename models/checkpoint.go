package models

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
	"github.com/fuzzygrad/fuzzygrad/internal/component"
	"github.com/fuzzygrad/fuzzygrad/internal/jsonstream"
	"github.com/fuzzygrad/fuzzygrad/internal/training"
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
	training.State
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

// add gives a loop the checkpoints, if there are any.
func (c *Checkpoints) add(to *training.Config, p Problem, s Training, rate float64) {
	if c == nil {
		return
	}
	hash := fnv.New128a()
	for _, m := range slices.Concat(p.Data, p.Validation) {
		for i := range rowsOf(m) {
			_ = binary.Write(hash, binary.LittleEndian, m.RawRowView(i)) // a hash never fails
		}
	}
	var rates []float64 // of a run of any one length
	for step := 0; step < 100 && s.Schedule != nil; step++ {
		rates = append(rates, s.Schedule(rate, 100)(step))
	}
	to.Identity = fmt.Sprintf("%T%v", s.Optimizer, []any{s.Optimizer, p.Name, rate, to.Batch, s.FillBatches, s.Frozen, s.Precision, s.Seed, rates, hash.Sum(nil)})
	if to.Every = c.Every; c.Save != nil {
		to.Save = func(state training.State) error { return c.Save(&Checkpoint{checkpointState{checkpointHeader, state}}) }
	}
	if c.Resume != nil {
		to.Resume = &c.Resume.state.State
	}
}
