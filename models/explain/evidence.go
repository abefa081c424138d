package explain

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/metric"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// Evidence describes the rows of a table in which a rule is the strongest. A row in
// which no rule fires counts for none.
type Evidence struct {
	Rows int `json:"rows"`
	// Observed holds the share of each class in them, or the mean of each target.
	// It is nil if none of them has a target.
	Observed map[string]float64 `json:"observed,omitempty"`
	// Agreement is [Rulebook.Agreement] for these rows, or nil if there are none.
	Agreement *float64 `json:"agreement,omitempty"`
	// Text says all this in words.
	Text string `json:"text"`
}

// A tally adds up, by the rows' weights, what [Evidence] is made of.
type tally struct {
	rows                       int
	weight, agreeing, labelled float64
	observed                   []float64
}

// try runs the model and its short form on a table, and adds the outcome to a book.
func (e *Explainer) try(book *Rulebook, readings []*reading, data *datasets.Table) error {
	data, err := e.conform(data)
	if err != nil {
		return err
	}
	ifs, err := e.shortAntecedent(readings)
	if err != nil {
		return err
	}
	thens, n, outputs := e.shortConsequent(readings), e.net, len(e.outputs)
	shares, tallies := make([]float64, e.rules()), make([]tally, e.rules())
	var total, agreeing float64
	err = e.eachRow(data, func(h graph.Expr) graph.Expr {
		z := n.Antecedent.LogFiring(h)
		w := n.Antecedent.Normaliser.Weights(z)
		mixing := w
		if !e.summing() {
			mixing = n.Weights(h)
		}
		return n.Consequent.Mix(n.Terms(h), mixing).Concat(1, thens.Output(h, ifs.Weights(h)), layers.Unfired(z).Unsqueeze(1), w)
	}, func(row int, v []float64) {
		full, short, unfired, w := v[:outputs], v[outputs:2*outputs], v[2*outputs] > 0, v[2*outputs+1:]
		weight, agreed := metric.Weights(data.Weights).At(row), 0.0
		if e.agree(full, short) {
			agreed = weight
		}
		floats.AddScaled(shares, weight, w)
		total, agreeing = total+weight, agreeing+agreed
		if !unfired {
			t := &tallies[floats.MaxIdx(w)]
			t.rows, t.weight, t.agreeing = t.rows+1, t.weight+weight, t.agreeing+agreed
			e.observe(t, data, row)
		}
	})
	if err != nil {
		return err
	}
	book.Rows, book.Agreement = data.Rows(), new(agreeing/total)
	for i := range book.Rules {
		r := &book.Rules[i]
		r.Share, r.Evidence = new(shares[r.Number-1]/total), e.evidence(tallies[r.Number-1], r.Conclusions[0].Class)
	}
	return nil
}

func (e *Explainer) agree(full, short []float64) bool {
	if e.classes != nil {
		return floats.MaxIdx(full) == floats.MaxIdx(short)
	}
	for k, o := range e.outputs {
		if !o.near(full[k], short[k]) {
			return false
		}
	}
	return true
}

// observe adds a row's targets to a tally, if it has them.
func (e *Explainer) observe(t *tally, data *datasets.Table, row int) {
	if len(data.Targets) == 0 || slices.ContainsFunc(data.Targets, func(c datasets.Column) bool { return math.IsNaN(c.Values[row]) }) {
		return
	}
	if t.observed == nil {
		t.observed = make([]float64, len(e.outputs))
	}
	weight := metric.Weights(data.Weights).At(row)
	t.labelled += weight
	for k, target := range data.Targets {
		switch v := target.Values[row]; {
		case e.classes == nil:
			t.observed[k] += weight * v
		case int(v) < len(e.classes):
			t.observed[int(v)] += weight
		}
	}
}

func (e *Explainer) evidence(t tally, concluded string) *Evidence {
	if t.weight == 0 {
		return &Evidence{Text: "never the strongest rule"}
	}
	v := &Evidence{Rows: t.rows, Agreement: new(t.agreeing / t.weight), Text: "strongest in " + prose.Count(t.rows, "row")}
	if t.labelled > 0 {
		v.Observed = map[string]float64{}
		var means []string
		for k, o := range e.outputs {
			v.Observed[o.name] = t.observed[k] / t.labelled
			means = append(means, plain(o.name)+" really averages "+units.About(o.unit, v.Observed[o.name], o.span()/5))
		}
		if e.classes == nil {
			v.Text += ", where " + list(means, "and", 4)
		} else {
			v.Text += fmt.Sprintf(", where %s is really %s in %s", plain(e.schema.Targets[0].Name), plain(concluded), percent(v.Observed[concluded]))
			if usual := e.classes[floats.MaxIdx(t.observed)]; v.Observed[usual] > v.Observed[concluded] {
				v.Text += fmt.Sprintf(" but %s in %s", plain(usual), percent(v.Observed[usual]))
			}
		}
	}
	v.Text += "; short form and model agree on " + percent(*v.Agreement)
	return v
}
