package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/reproductions/internal/study"
)

// The gains in accuracy over the plain student that the article reports.
const (
	claimedMeanGain      = 1.41 // DKD, over sixteen sets
	claimedClevelandGain = 3.50 // DKD
	claimedClevelandKD   = 3.42
)

// contestants lists the default comparison. "distilled" has its preset's own
// loss: DKD for the article's, KD for the recommended one.
func contestants() []contestant {
	a, r, cnn := distill.Article(), distill.Recommended(), distill.DefaultCNN()
	var all []contestant
	for order := range 4 {
		all = append(all, contestant{"article", fmt.Sprint("tsk-", order), a, solved(order)})
	}
	return append(all, []contestant{
		{"article", "teacher", a, teacher},
		{"article", "cnn-teacher", with(a, losses.FormKD, cnn), teacher},
		{"article", "student", a, alone},
		{"article", "student-tuned", a, tuned},
		{"article", "distilled", a, distilled},
		{"article", "tsk-kd", with(a, losses.FormKD, nil), distilled},
		{"article", "cnn-dkd", with(a, losses.FormDKD, cnn), distilled},
		{"article", "cnn-kd", with(a, losses.FormKD, cnn), distilled},

		{"recommended", "teacher", r, teacher},
		{"recommended", "student", r, alone},
		{"recommended", "student-tuned", r, tuned},
		{"recommended", "distilled", r, distilled},
	}...)
}

// A gainRow is a result with, for a distilled student, its gains in accuracy.
type gainRow struct {
	study.Row
	Gain          *float64 `json:"gain,omitempty"`
	GainOverTuned *float64 `json:"gain_over_tuned,omitempty"`
	ArticleGain   *float64 `json:"article_gain,omitempty"`
}

// withGains compares each row that follows a plain and a tuned student of its setting with them.
func withGains(rows []study.Row) []gainRow {
	baselines := map[study.Key]float64{}
	result := make([]gainRow, len(rows))
	for i, row := range rows {
		result[i].Row = row
		gainOver := func(model string) *float64 {
			return new(row.Accuracy - baselines[study.Key{Dataset: row.Dataset, Model: model, Setting: row.Setting}])
		}
		if _, ok := baselines[study.Key{Dataset: row.Dataset, Model: "student-tuned", Setting: row.Setting}]; ok {
			result[i].Gain, result[i].GainOverTuned = gainOver("student"), gainOver("student-tuned")
			result[i].ArticleGain = claimedGain(row.Key)
		}
		baselines[row.Key] = row.Accuracy
	}
	return result
}

// meanName stands for the data set in rows that average over all of them.
const meanName = "mean"

func claimedGain(key study.Key) *float64 {
	gain, ok := map[string]map[string]float64{
		meanName:    {"distilled": claimedMeanGain},
		"cleveland": {"distilled": claimedClevelandGain, "tsk-kd": claimedClevelandKD},
	}[key.Dataset][key.Model]
	if !ok || key.Setting != "article" {
		return nil
	}
	return &gain
}

func compare(ctx context.Context, s *study.Study) error {
	s.Textf("\nIn the article's terms, distilled is HTSK-LLM-DKD and tsk-kd is HTSK-LLM-KD. Gains are in\n" +
		"accuracy. Seconds are those of fitting, teacher included, summed over the folds.\n")
	var sets [][]study.Row
	var cleveland *datasets.Table
	err := each(ctx, s, func(data *datasets.Table) error {
		rows, err := contest(ctx, s, data, contestants())
		if err != nil {
			return err
		}
		if sets = append(sets, rows); data.Name == "cleveland" {
			cleveland = data
		}
		s.Textf("\n%s", table(fmt.Sprintf("%s, %d rows", data.Name, data.Rows()), rows))
		for _, row := range withGains(rows) {
			s.Emit(row)
		}
		return nil
	})
	if len(sets) > 1 {
		s.Textf("\n%s", table(fmt.Sprintf("mean of %d sets", len(sets)), means(sets)))
	}
	if err != nil || cleveland == nil {
		return err
	}
	return inWords(ctx, s, cleveland)
}

func means(sets [][]study.Row) []study.Row {
	mean, n := make([]study.Row, len(sets[0])), float64(len(sets))
	for i, row := range slices.Concat(sets...) {
		m := &mean[i%len(mean)]
		m.Key = study.Key{Dataset: meanName, Model: row.Model, Setting: row.Setting}
		m.Accuracy += row.Accuracy / n
		m.Std += row.Std / n
		m.StdRepeats += row.StdRepeats / n
		m.WeightedF1 += row.WeightedF1 / n
		m.Rules += row.Rules / n
		m.Seconds += row.Seconds / n
	}
	return mean
}

func table(title string, rows []study.Row) string {
	signed := func(v *float64) string {
		if v == nil {
			return ""
		}
		return fmt.Sprintf("%+.2f", *v)
	}
	cells := [][]string{{title, "accuracy", "std runs", "std repeats", "wF1", "rules", "seconds", "gain", "over tuned", "claimed"}}
	for _, r := range withGains(rows) {
		rules := "-"
		if r.Rules > 0 {
			rules = fmt.Sprintf("%.1f", r.Rules)
		}
		cells = append(cells, []string{
			r.Setting + " " + r.Model, fmt.Sprintf("%.2f", r.Accuracy), fmt.Sprintf("%.2f", r.Std), fmt.Sprintf("%.2f", r.StdRepeats),
			fmt.Sprintf("%.2f", r.WeightedF1), rules, fmt.Sprintf("%.1f", r.Seconds),
			signed(r.Gain), signed(r.GainOverTuned), signed(r.ArticleGain),
		})
	}
	return console.Table(cells)
}
