package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/guard"
	"github.com/fuzzygrad/fuzzygrad/internal/index"
)

// Limits say how much of a model to put into words.
type Limits struct {
	// Rules bounds the rules, of which those that cover the most rows are kept.
	// Conditions bounds those of each rule, and Trends those of each conclusion.
	Rules, Conditions, Trends int
}

// Brief returns limits that fit a model on a page.
func Brief() Limits { return Limits{Rules: 10, Conditions: 4, Trends: 3} }

// Unlimited returns limits that leave nothing out.
func Unlimited() Limits { return Limits{math.MaxInt, math.MaxInt, math.MaxInt} }

// A Rulebook is a model's rules in words. Its numbers are rounded, and it may be
// cut short; [Explainer.WriteFull] writes the exact rules.
type Rulebook struct {
	// Rules starts with the one that covers the most rows, layer after layer. Total counts those left out too.
	Rules []Rule `json:"shown"`
	Total int    `json:"rules"`
	// Rows counts those of the table, if one was given. Agreement is then the share
	// of them for which the rules, as they stand here, give the model's class or
	// come within a tenth of each target's range of its value. Only one plain TSK layer has it.
	Rows      int      `json:"rows,omitempty"`
	Agreement *float64 `json:"agreement,omitempty"`
	// Preface introduces the rules, and Remarks tells what they leave out and how
	// well they do without it. Both hold paragraphs.
	Preface []string `json:"preface"`
	Remarks []string `json:"remarks"`
}

// A Rule is one IF-THEN rule in words.
type Rule struct {
	// Layer counts from 1 in a network with several, and is otherwise 0. Number counts within the layer.
	Layer  int `json:"layer,omitempty"`
	Number int `json:"number"`
	// Share is the rule's mean weight in the table or else in the training rows. It
	// is nil if there is no table and the model has seen no rows.
	Share *float64 `json:"share,omitempty"`
	// Conditions holds the most salient first. MoreConditions counts those left out.
	Conditions     []Condition `json:"conditions"`
	MoreConditions int         `json:"more_conditions"`
	// Conclusions has one for each target, or for each output of a layer that gives other numbers.
	Conclusions []Conclusion `json:"conclusions"`
	// Evidence is nil without a table.
	Evidence *Evidence `json:"evidence,omitempty"`
}

// A reading is a rule in words, with the parts of the network that they stand for.
type reading struct {
	Rule
	clauses []clause
	tangent tangent
}

// Rules puts the model's rules into words. The words depend on the model alone;
// data, unless it is nil, adds how the rules fare on its rows. The limit on rules holds
// for each layer. It returns [ErrNoRules] for a network with none.
func (e *Explainer) Rules(data *datasets.Table, limits Limits) (_ *Rulebook, err error) {
	defer guard.Recover("explain: wording the rules", &err)
	if err := e.check(); err != nil {
		return nil, err
	}
	if limits.Rules < 1 || limits.Conditions < 1 || limits.Trends < 0 {
		return nil, fmt.Errorf("explain: the limits %+v must allow a rule and a condition, and no negative number of trends", limits)
	}
	if e.net == nil {
		return e.layerRules(data, limits)
	}
	readings := make([]*reading, min(limits.Rules, e.rules()))
	for i, rule := range e.byShare()[:len(readings)] {
		if readings[i], err = e.read(rule, limits); err != nil {
			return nil, err
		}
	}
	if err := e.addCautions(readings); err != nil {
		return nil, err
	}
	book := &Rulebook{Total: e.rules()}
	for _, r := range readings {
		book.Rules = append(book.Rules, r.Rule)
	}
	if data != nil {
		if err := e.try(book, readings, data); err != nil {
			return nil, err
		}
		slices.SortStableFunc(book.Rules, func(a, b Rule) int { return cmp.Compare(*b.Share, *a.Share) })
	}
	book.Preface, book.Remarks = e.preface(), e.remarks(book)
	return book, nil
}

// byShare returns the rules' indices, from the one that covers the most training rows.
func (e *Explainer) byShare() []int {
	if e.shares == nil {
		return index.Below(e.rules())
	}
	return bySize(e.shares)
}

// read words one rule. It concludes for a case that fits the conditions: each
// number at the heart of its set, and each category as the words have it.
func (e *Explainer) read(rule int, limits Limits) (*reading, error) {
	c, err := e.census()
	if err != nil {
		return nil, err
	}
	clauses, err := e.ranked(rule, c)
	if err != nil {
		return nil, err
	}
	shown := min(limits.Conditions, len(clauses))
	r := &reading{Rule{Number: rule + 1, Conditions: []Condition{}, MoreConditions: len(clauses) - shown}, slices.Clone(clauses[:shown]), tangent{}}
	if e.shares != nil {
		r.Share = new(e.shares[rule])
	}
	at := e.view.mean()
	for rank, cl := range clauses {
		f, mixture := e.view.features[cl.feature], e.view.byLevel(cl.feature, cl.selection(c.mass[cl.feature], 1))
		if rank < shown {
			var condition Condition
			condition, mixture = e.word(cl, c)
			r.Conditions = append(r.Conditions, condition)
		}
		var typical float64
		if e.view.continuous(cl.feature) {
			_, _, typical = e.wordNumber(cl, c.mass[cl.feature])
		}
		clear(at[f.first:f.end])
		for k, cell := range e.view.levelCells(cl.feature, typical) {
			for i := f.first; i < f.end; i++ {
				at[i] += mixture[k] * e.view.coded(i, cell)
			}
		}
	}
	if r.tangent, err = e.tangentAt(rule, at); err != nil {
		return nil, err
	}
	r.Conclusions = e.conclude(r.tangent, limits.Trends)
	return r, nil
}
