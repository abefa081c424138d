package training

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

// A State is all that the rest of a run depends on.
type State struct {
	// Run is a hash of the data and of the settings that a step depends on.
	Run string `json:"run"`
	course
	Params    [][]float64 `json:"parameters"`
	Optimizer [][]float64 `json:"optimizer"`
	Random    [2][]byte   `json:"random"`
}

// fingerprint hashes the identity and the formula of the loss, before the first step.
func (t *Loop) fingerprint(loss graph.Expr) string {
	hash := fnv.New128a()
	_, _ = fmt.Fprint(hash, t.Identity) // a hash never fails
	for _, start := range t.values(nil) {
		_ = binary.Write(hash, binary.LittleEndian, start)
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

func (t *Loop) checkpoint() (err error) {
	if t.Save == nil {
		return nil
	}
	s := State{Run: t.run, course: graph.Clone(t.course), Params: t.values(nil)}
	for i, source := range t.Sources {
		s.Random[i], _ = source.MarshalBinary() // which never fails
	}
	if s.Optimizer, err = t.Solver.(optimizers.Resumable).State(); err == nil {
		err = t.Save(s)
	}
	return errs.Wrap(err, "models: saving a checkpoint")
}

// resume readies a new loop for its checkpoints.
func (t *Loop) resume(loss graph.Expr) error {
	if t.Save == nil && t.Resume == nil {
		return nil
	}
	solver, ok := t.Solver.(optimizers.Resumable)
	if !ok {
		return fmt.Errorf("models: checkpoints need a solver that is an optimizers.Resumable, and %T is not", t.Solver)
	}
	if t.run = t.fingerprint(loss); t.Resume == nil {
		_, err := solver.State()
		return err
	}
	s := graph.Clone(*t.Resume)
	switch {
	case s.Run != t.run:
		return errors.New("models: the checkpoint is of a run with other rows, another network or other settings; another length counts as such if it changes how trials or phases end")
	case !t.suits(s) || errors.Join(t.Sources[0].UnmarshalBinary(s.Random[0]), t.Sources[1].UnmarshalBinary(s.Random[1])) != nil:
		return errors.New("models: the checkpoint is damaged")
	case s.Taken > t.Steps:
		return fmt.Errorf("models: the checkpoint is after step %d, but the run has only %d", s.Taken, t.Steps)
	}
	for i, p := range t.params {
		copy(p.Data, s.Params[i])
	}
	t.course = s.course
	return solver.Restore(s.Optimizer)
}

// suits reports whether the sizes and indices of a state are those of this run.
func (t *Loop) suits(s State) bool {
	fits := func(values [][]float64) bool {
		return slices.EqualFunc(values, t.params, func(v []float64, p *graph.Param) bool { return len(v) == len(p.Data) })
	}
	h, judged := s.History, 0
	if t.Validation != nil {
		judged = len(h.Loss)
	}
	return fits(s.Params) && (s.Best == nil || fits(s.Best)) && s.Taken >= 0 && s.Rows >= 0 &&
		h.BestEpoch >= 0 && h.BestEpoch <= len(h.Loss) && len(h.ValidationLoss) == judged &&
		(t.Draw != nil || slices.Equal(slices.Sorted(slices.Values(s.Order)), t.course.Order))
}
