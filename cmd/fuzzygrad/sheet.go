package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
)

// A predictionSheet lays out predictions as columns: the kept ones, the label, the numbers, then any reasons.
type predictionSheet struct {
	model                        *models.Model
	kept, textNames, numberNames []string
	numberFields                 []datasets.Field // which spell the numbers
	reasons                      reasonColumns
	level                        float64 // of the intervals, or 0 for none
	raw, terminal                bool
	rows                         int // written so far
}

func newPredictionSheet(m *models.Model, kept []string, proba, raw bool) *predictionSheet {
	s := &predictionSheet{model: m, kept: kept, textNames: kept, raw: raw}
	switch targets := m.Schema().Targets; {
	case m.Classes() != nil:
		s.textNames = append(slices.Clip(kept), "prediction")
	case len(targets) == 1:
		s.numberNames, s.numberFields = []string{"prediction"}, targets
	default:
		s.numberFields = targets
		for _, target := range targets {
			s.numberNames = append(s.numberNames, target.Name)
		}
	}
	s.addStatistics()
	if proba {
		for _, class := range m.Classes() {
			s.numberNames = append(s.numberNames, "p_"+class)
		}
		s.numberFields = make([]datasets.Field, len(s.numberNames))
	}
	return s
}

// addIntervals adds the columns lower and upper or, with several targets, such as price_lower.
func (s *predictionSheet) addIntervals(level float64) error {
	targets := s.model.Schema().Targets
	if _, _, err := s.model.Intervals(mat.NewDense(1, len(targets), nil), level); err != nil {
		return usage(errs.Wrap(err, "--interval"))
	}
	for _, end := range []string{"lower", "upper"} {
		for _, target := range targets {
			name := end
			if len(targets) > 1 {
				name = target.Name + "_" + end
			}
			s.numberNames, s.numberFields = append(s.numberNames, name), append(s.numberFields, target)
		}
	}
	s.level = level
	return nil
}

// addStatistics adds a column for each that the model's head gives, such as quantile_0.1 or, with several targets, price_variance.
func (s *predictionSheet) addStatistics() {
	outputs, targets := s.model.Outputs(), s.model.Schema().Targets
	if outputs[0].Statistic == "" {
		return
	}
	statistics, _ := s.model.Parts().Head.Statistics()
	for i, o := range outputs {
		name, field := strings.ReplaceAll(o.Statistic, " ", "_"), targets[i%len(targets)]
		if len(targets) > 1 {
			name = o.Target + "_" + name
		}
		if statistics[i/len(targets)].Unit != losses.Value { // a variance of dates is no date
			field = datasets.Field{}
		}
		s.numberNames, s.numberFields = append(s.numberNames, name), append(s.numberFields, field)
	}
}

func (s *predictionSheet) header() []string {
	return slices.Concat(s.textNames, s.numberNames, s.reasons.names())
}

func (s *predictionSheet) check() error {
	header := s.header()
	for i, name := range s.kept {
		if slices.Contains(header[i+1:], name) {
			return usagef("--keep %s would give two columns that name", name)
		}
	}
	for i, name := range header {
		if slices.Contains(header[i+1:], name) {
			return fmt.Errorf("two columns would be named %q; rename the target and train again", name)
		}
	}
	return nil
}

var optionalColumn = regexp.MustCompile(`^p_|(^|_)(lower|upper|(reason|effect)_\d+)$`)

// recognises reports whether a CSV file has the first column of predictions, and
// none that this sheet lacks, besides those that a flag adds.
func (s *predictionSheet) recognises(r io.Reader) bool {
	const longest = 1 << 20
	old, err := csv.NewReader(io.LimitReader(r, longest)).Read()
	header := s.header()
	foreign := func(name string) bool {
		return !slices.Contains(header, strings.TrimPrefix(name, "'")) && !optionalColumn.MatchString(name)
	}
	return err == nil && slices.Contains(old, s.text(header[len(s.kept)])) && !slices.ContainsFunc(old, foreign)
}

// texts returns the columns that textNames names.
func (s *predictionSheet) texts(data *datasets.Table, p *models.Prediction) (columns [][]string) {
	for _, name := range s.kept {
		columns = append(columns, data.Kept[name])
	}
	if p.Labels != nil {
		columns = append(columns, p.Labels)
	}
	return columns
}

// numbers returns the columns that numberNames names.
func (s *predictionSheet) numbers(p *models.Prediction) (*mat.Dense, error) {
	if p.Labels != nil {
		return p.Probabilities, nil
	}
	all, more := p.Values, []*mat.Dense{p.Statistics, nil, nil}
	if s.level > 0 {
		var err error
		if more[1], more[2], err = s.model.Intervals(p.Values, s.level); err != nil {
			return nil, err
		}
	}
	for _, m := range more {
		if m != nil {
			var wider mat.Dense
			wider.Augment(all, m)
			all = &wider
		}
	}
	return all, nil
}

// column returns the jth column of numbers for JSON, with dates and durations as text.
func (s *predictionSheet) column(numbers *mat.Dense, j int) any {
	values := mat.Col(nil, j, numbers)
	if s.numberFields[j].Unit == "" {
		return values
	}
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = s.numberFields[j].Format(v)
	}
	return cells
}

// write predicts each block, writes it as CSV, and returns the warnings.
func (s *predictionSheet) write(w io.Writer, blocks iter.Seq2[*datasets.Table, error]) (notes []string, err error) {
	var current *datasets.Table
	watched := func(yield func(*datasets.Table, error) bool) {
		for block, err := range blocks {
			if current = block; !yield(block, err) {
				return
			}
		}
	}
	s.terminal = console.IsTerminal(w)
	out := csv.NewWriter(w)
	return s.model.PredictBlocks(watched, func(p *models.Prediction) error { return s.writeBlock(out, current, p) })
}

func (s *predictionSheet) writeBlock(out *csv.Writer, data *datasets.Table, p *models.Prediction) error {
	var record []string
	if s.rows == 0 {
		for _, name := range s.header() {
			record = append(record, s.text(name))
		}
		_ = out.Write(record) // a failure sticks, and is returned below
	}
	values, err := s.numbers(p)
	if err != nil {
		return err
	}
	features, effects, err := s.reasons.columns(data)
	if err != nil {
		return err
	}
	texts := s.texts(data, p)
	for i := range data.Rows() {
		record = record[:0]
		for _, column := range texts {
			record = append(record, s.text(column[i]))
		}
		for j := range s.numberFields {
			record = append(record, s.numberFields[j].Format(values.At(i, j)))
		}
		for j, column := range features {
			if record = append(record, s.text(column[i]), ""); effects[j][i] != nil {
				record[len(record)-1] = strconv.FormatFloat(*effects[j][i], 'g', -1, 64)
			}
		}
		_ = out.Write(record)
	}
	s.rows += data.Rows()
	out.Flush()
	return out.Error()
}

// text makes a user's text safe for where it is going.
func (s *predictionSheet) text(cell string) string {
	if s.terminal {
		cell = console.Clean(cell)
	}
	if !s.raw && looksLikeFormula(cell) {
		return "'" + cell
	}
	return cell
}

func looksLikeFormula(cell string) bool {
	if strings.IndexAny(cell, "=+-@\t\r") != 0 {
		return false
	}
	v, notNumber := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return notNumber != nil || math.IsInf(v, 0)
}
