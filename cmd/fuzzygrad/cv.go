package main

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// foldFlags adds --folds and --repeats, and returns the plan that they fill in.
func foldFlags(cmd *cobra.Command, folds int) *evaluate.Plan {
	plan := &evaluate.Plan{}
	cmd.Flags().IntVar(&plan.Folds, "folds", folds, "the number of folds")
	cmd.Flags().IntVar(&plan.Repeats, "repeats", 1, "how often to cross-validate, on new folds each time")
	return plan
}

func describePlan(p evaluate.Plan) string {
	if p.Repeats == 1 {
		return fmt.Sprintf("%d folds", p.Folds)
	}
	return fmt.Sprintf("%d folds, %d times", p.Folds, p.Repeats)
}

func (a *app) cv() *cobra.Command {
	cmd := &cobra.Command{
		Use: "cv DATA", Args: operands,
		Short: "Cross-validate a model, beside a linear one",
		Example: "  fuzzygrad cv wine --model logtsk --repeats 3\n" +
			"  fuzzygrad cv visits.csv --group patient --class-weight balanced --folds 5",
	}
	columns, model, plan := columnFlags(cmd), newModelFlags(cmd), foldFlags(cmd, 10)
	withLinear := cmd.Flags().Bool("linear", true, "also score a logistic or ridge regression on the same folds")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		spec, err := model.spec(columns.sizeFlags)
		if err != nil {
			return err
		}
		plan.Seed, plan.Threads = spec.Seed, a.threads
		if err := plan.Validate(); err != nil {
			return usage(err)
		}
		data, err := a.read(ctx, args[0], columns)
		if err != nil {
			return err
		}
		if err := checkLoss(cmd.Flags().Changed("loss"), data); err != nil {
			return err
		}
		r, err := a.crossValidate(ctx, spec, data, *plan)
		if err != nil {
			return err
		}
		a.warn(r.Notes)
		result, header, results := meanScores(r), []string{"", spec.Name}, []*evaluate.Result{r}
		if *withLinear {
			linear := models.Linear()
			linear.Balanced, linear.ClassWeights, linear.MaxParameters = spec.Balanced, spec.ClassWeights, spec.MaxParameters
			linear.Positive, linear.Recall, linear.Cost = spec.Positive, spec.Recall, spec.Cost
			switch baseline, err := a.crossValidate(ctx, linear, data, *plan); {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				a.warn([]string{"there is no linear model to compare with: " + errs.Text(err)})
			default:
				result["linear"], header, results = meanScores(baseline), append(header, "linear model"), append(results, baseline)
			}
		}
		targets := r.Last.Summary().Targets
		maps.Copy(result, object{
			"model": spec.Name, "task": data.Task(), "targets": targets,
			"rows": data.Rows(), "rules": r.Rules, "folds": plan.Folds, "repeats": plan.Repeats,
		})
		text := line("model", spec.Name) + line("task", data.Task()) + line("target", strings.Join(targets, ", ")) +
			line("rows", fmt.Sprintf("%d, in %s", data.Rows(), describePlan(*plan))) + line("rules", fmt.Sprintf("%.4g", r.Rules)) +
			"\n" + sideBySide(header, results...) + describeParts(r.Pooled(), result)
		return a.print(text, result)
	}
	return cmd
}

// crossValidate cross-validates a spec, with a progress bar.
func (a *app) crossValidate(ctx context.Context, spec models.Spec, data *datasets.Table, plan evaluate.Plan) (*evaluate.Result, error) {
	bar := console.NewBar(a.stderr, "folds of "+spec.Name)
	defer bar.Close()
	plan.Progress = bar.Set
	return evaluate.CrossValidate(ctx, spec, data, plan)
}
