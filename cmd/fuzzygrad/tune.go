package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/suggest"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

func (a *app) tune() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tune DATA", Args: operands,
		Short: "Search for the best settings, and estimate how well they do on new rows",
		Long: "Search for the best settings, and estimate how well they do on new rows.\n\n" +
			"Candidates are ranked by cross-validation. The estimate takes no part in that: it repeats the whole\n" +
			"search inside outer folds, or scores the winner on --holdout or --test. The model that is\n" +
			"saved has the winner's settings and has learnt from all of DATA.",
		Example: "  fuzzygrad tune wine --grid rules=3,5,10 --grid lr=0.01,0.1 --out wine.json\n" +
			"  fuzzygrad tune wdbc --grid rules=2..10 --grid lr=0.001..0.1:log --trials 20 --metric roc_auc --holdout 0.25\n" +
			"  fuzzygrad tune visits.csv --group patient --grid model=auto,htsk,adatsk",
	}
	columns, space, plan, testing := columnFlags(cmd), newSpaceFlags(cmd), foldFlags(cmd, 3), newTestFlags(cmd)
	outerFolds := cmd.Flags().Int("outer-folds", 5, "the number of folds of the estimate")
	metric := cmd.Flags().String("metric", "", "the `score` that ranks the candidates (default accuracy or r2): "+strings.Join(metricNames(), ", "))
	out := cmd.Flags().String("out", "", "the `file` to save the model in")
	cmd.MarkFlagsMutuallyExclusive("outer-folds", "holdout", "test")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		candidates, err := space.candidates(columns.sizeFlags)
		if err != nil {
			return err
		}
		if names := metricNames(); *metric != "" && !slices.Contains(names, *metric) {
			return usagef("--metric is one of %s, not %q%s", strings.Join(names, ", "), *metric, suggest.Hint(*metric, names))
		}
		plan.Seed, plan.Threads = space.seed(), a.threads
		outer := evaluate.Plan{Folds: *outerFolds, Repeats: 1, Seed: plan.Seed, Threads: 1}
		if err := cmp.Or(usage(plan.Validate()), usage(errs.Wrap(outer.Validate(), "--outer-folds")), modelFile.checkOut(*out, args[0], testing.file)); err != nil {
			return err
		}
		data, err := a.read(ctx, args[0], columns)
		if err != nil {
			return err
		}
		if err := checkLoss(space.sets("loss"), data); err != nil {
			return err
		}
		metrics := evaluate.Metrics(data.Task())
		t := &tuning{Search: evaluate.Search{Candidates: candidates, Metric: cmp.Or(evaluate.Metric(*metric), metrics[0]), Plan: *plan}}
		if !slices.Contains(metrics, t.Metric) {
			return usagef("--metric %s does not suit %s; choose from %v", t.Metric, data.Task(), metrics)
		}
		train, test, err := a.split(ctx, data, testing, columns, plan.Seed)
		if err != nil {
			return err
		}
		if _, err := outer.Splits(data); test == nil && err != nil {
			return errs.Wrap(err, "--outer-folds")
		}
		if err := a.choose(ctx, t, train); err != nil {
			return err
		}
		if test == nil {
			err = a.estimateNested(ctx, t, data, outer)
		} else {
			err = a.estimateOn(t, test)
		}
		if err == nil && train != data {
			t.model, err = a.fit(ctx, t.trials[0].Spec, data)
		}
		if err != nil {
			return err
		}
		a.warn(t.model.Summary().Notes)
		if err := a.save(ctx, t.model, *out); err != nil {
			return err
		}
		return a.printTuning(t, *out)
	}
	return cmd
}

func metricNames() (names []string) {
	for _, m := range slices.Concat(evaluate.Metrics(datasets.Classification), evaluate.Metrics(datasets.Regression)) {
		names = append(names, string(m))
	}
	return names
}

// A tuning is a search and what has come of it.
type tuning struct {
	evaluate.Search
	trials []evaluate.Trial
	model  *models.Model
	// The estimate, as text and for JSON.
	estimate string
	scores   object
}

func (a *app) choose(ctx context.Context, t *tuning, data *datasets.Table) error {
	bar := console.NewBar(a.stderr, "search")
	t.Plan.Progress = bar.Set
	choice, err := t.Fit(ctx, data)
	bar.Close()
	if err != nil {
		return err
	}
	a.warn(choice.Notes)
	t.trials, t.model = choice.Trials, choice.Model
	return nil
}

func (a *app) estimateNested(ctx context.Context, t *tuning, data *datasets.Table, outer evaluate.Plan) error {
	bar := console.NewBar(a.stderr, "estimate")
	t.Plan.Progress = bar.Set
	r, err := t.CrossValidate(ctx, data, outer)
	bar.Close()
	if err != nil {
		return errs.Wrap(err, "estimating")
	}
	a.warn(r.Notes)
	t.estimate = fmt.Sprintf("Estimate for new rows, from the whole search repeated in %d outer folds\n", outer.Folds) + sideBySide(nil, r)
	t.scores = meanScores(r)
	t.estimate += describeParts(r.Pooled(), t.scores)
	t.scores["estimate"], t.scores["rows"] = "nested", data.Rows()
	return nil
}

func (a *app) estimateOn(t *tuning, test *datasets.Table) error {
	scores, err := evaluate.Score(t.model, test)
	if err != nil {
		return err
	}
	a.warn(scores.Notes)
	t.estimate, t.scores = describeScores(scores, "")
	t.estimate = "Estimate for new rows, from rows that the search did not see\n" + t.estimate
	t.scores["estimate"] = "holdout"
	return nil
}

func (a *app) printTuning(t *tuning, file string) error {
	var trials []object
	table := [][]string{{"candidate", figures[t.Metric].label + " in " + describePlan(t.Plan)}}
	for _, trial := range t.trials {
		settings := object{}
		for _, s := range trial.Settings {
			settings[s.Name] = s.Value
		}
		row, cell := object{"settings": settings, "score": nil}, "failed"
		if trial.Err != nil {
			row["error"] = errs.Text(trial.Err)
		} else {
			s := trial.Result.Stat(t.Metric)
			row["score"], row["score_std"], cell = number(s.Mean), number(s.Deviation), figures[t.Metric].spread(s)
		}
		trials, table = append(trials, row), append(table, []string{trial.String(), cell})
	}
	summary, result := t.model.Summary(), t.scores
	result["metric"], result["best"], result["trials"] = t.Metric, trials[0]["settings"], trials
	result["task"], result["rules"], result["summary"] = summary.Task, summary.Rules, summary
	return a.print(console.Table(table)+"\n"+t.estimate+"\n"+line("best", t.trials[0].Candidate)+summary.String(), withFile(result, file))
}
