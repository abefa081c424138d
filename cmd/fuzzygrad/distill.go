package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/distill"
	"github.com/fuzzygrad/fuzzygrad/internal/console"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

// recipeFlags choose a distillation and change its settings.
type recipeFlags struct {
	overrides[distill.Recipe]
	student                        *trainingFlags
	expert                         *expertFlags
	preset, model, teacher, logits string
}

func newRecipeFlags(cmd *cobra.Command) *recipeFlags {
	type recipe = distill.Recipe
	set := cmd.Flags()
	f := &recipeFlags{overrides: overrides[recipe]{set: set}, student: newTrainingFlags(cmd), expert: newExpertFlags(cmd)}
	set.StringVar(&f.preset, "preset", "recommended", "recommended, or article for a reconstruction of the article's method")
	set.StringVar(&f.model, "student", "", "the `name` of a model, such as short (default: the preset's own)")
	set.StringVar(&f.teacher, "teacher", "tsk", "tsk for the preset's own, cnn, the name of a model such as dense, or a saved `MODEL`")
	set.StringVar(&f.logits, "teacher-logits", "", "a CSV `file` with a line for each row of DATA and a column for each class or, in regression, each target")
	o := &f.overrides
	override(o, set.String, "loss", "kd, dkd, mse or js (default: the preset's)", func(r *recipe, v string) { r.Loss.Form = losses.Form(v) })
	override(o, set.Float64, "tau", "the temperature", func(r *recipe, v float64) { r.Loss.Tau = v })
	override(o, set.Float64, "zeta", "the weight of the teacher's term; in dkd, of the target class's", func(r *recipe, v float64) { r.Loss.Zeta = v })
	override(o, set.Float64, "lambda", "in dkd, the weight of the other classes' term", func(r *recipe, v float64) { r.Loss.Lambda = v })
	override(o, set.Float64, "phi", "the weight of the true targets", func(r *recipe, v float64) { r.Loss.Phi = v })
	override(o, set.Bool, "tau-squared", "multiply the teacher's terms by tau²", func(r *recipe, v bool) { r.Loss.TauSquared = v })
	override(o, set.Int, "copies", "noisy copies of each row for the teacher to label", func(r *recipe, v int) { r.Copies = v })
	override(o, set.Float64, "noise", "their noise, in standard deviations", func(r *recipe, v float64) { r.Noise = v })
	override(o, set.Float64, "guard", "the `share` of the rows on which the teacher must prove harmless; 0 for no trial", func(r *recipe, v float64) { r.Guard = v })
	cmd.MarkFlagsMutuallyExclusive("teacher", "teacher-logits")
	cmd.MarkFlagsMutuallyExclusive("test", "teacher-logits")
	return f
}

func (f *recipeFlags) recipe(sizes *sizeFlags) (distill.Recipe, error) {
	preset, ok := map[string]func() distill.Recipe{"recommended": distill.Recommended, "article": distill.Article}[f.preset]
	if !ok {
		return distill.Recipe{}, usagef("--preset is recommended or article, not %q", f.preset)
	}
	r := preset()
	if f.set.Changed("student") {
		var err error
		if r.Student, err = models.Preset(f.model); err != nil {
			return r, usage(errs.Wrap(err, "--student"))
		}
	}
	f.apply(&r)
	r.MoreRules = f.set.Changed("rules")
	if err := cmp.Or(f.student.change(&r.Student, sizes), f.expert.change(&r.Student)); err != nil {
		return r, err
	}
	if f.set.Changed("lambda") && r.Loss.Form != losses.FormDKD {
		return r, usagef("--lambda goes with --loss dkd")
	}
	switch t := r.Teacher.(type) {
	case distill.TSK:
		t.Spec.MaxParameters = r.Student.MaxParameters
		r.Teacher = t
	case distill.Ordinal:
		t.Spec.MaxParameters = r.Student.MaxParameters
		r.Teacher = t
	}
	return r, usage(r.Validate())
}

// source returns the teacher that the flags ask for in place of the preset's.
func (f *recipeFlags) source(r distill.Recipe, data *datasets.Table, sizes *sizeFlags) (distill.Source, error) {
	switch {
	case f.set.Changed("teacher-logits"):
		file, err := os.Open(f.logits)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }() // nothing was written
		teacher, err := distill.ReadLogits(file, data)
		return distill.Given(teacher), errs.Wrap(err, "%s", f.logits)
	case f.teacher == "tsk":
		return r.Teacher, nil
	case f.teacher == "cnn":
		return distill.DefaultCNN(), nil
	}
	if spec, err := models.Preset(f.teacher); err == nil {
		if file, err := os.Stat(f.teacher); err != nil || file.IsDir() { // a saved model of that name comes first
			spec.MaxParameters = r.Student.MaxParameters
			return distill.TSK{Spec: spec}, nil
		}
	}
	m, err := sizes.loadModel(f.teacher)
	if err != nil {
		return nil, errs.Wrap(err, "--teacher is tsk, cnn, the name of a model such as dense, or a saved model")
	}
	teacher, err := distill.FromModel(m)
	return distill.Given(teacher), err
}

func (a *app) distill() *cobra.Command {
	cmd := &cobra.Command{
		Use: "distill DATA", Args: operands,
		Short: "Teach a small student by a large teacher, and compare them",
		Long: "Teach a small student by a large teacher, and compare them.\n\n" +
			"The comparison is by cross-validation, unless --holdout or --test is given. The student\n" +
			"that is described and saved has learnt from all of DATA. --rules, --lr and the like are its settings.",
		Example: "  fuzzygrad distill wine --out student.json\n  fuzzygrad distill wine --teacher cnn --loss dkd\n" +
			"  fuzzygrad distill diabetes --student short --teacher dense",
	}
	columns, testing, plan := columnFlags(cmd), newTestFlags(cmd), foldFlags(cmd, 5)
	flags := newRecipeFlags(cmd)
	out := cmd.Flags().String("out", "", "the `file` to save the student in")
	cmd.MarkFlagsMutuallyExclusive("folds", "holdout", "test")
	cmd.MarkFlagsMutuallyExclusive("repeats", "holdout", "test")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		recipe, err := flags.recipe(columns.sizeFlags)
		if err != nil {
			return err
		}
		plan.Seed, plan.Threads = recipe.Student.Seed, a.threads
		if err := cmp.Or(usage(plan.Validate()), modelFile.checkOut(*out, args[0], testing.file, flags.teacher, flags.logits)); err != nil {
			return err
		}
		data, err := a.read(ctx, args[0], columns)
		if err != nil {
			return err
		}
		if recipe.Teacher, err = flags.source(recipe, data, columns.sizeFlags); err != nil {
			return err
		}
		train, test, err := a.split(ctx, data, testing, columns, plan.Seed)
		if err != nil {
			return err
		}
		comparison, basis, err := a.compare(ctx, recipe, train, test, *plan)
		if err != nil {
			return err
		}
		bar := console.NewBar(a.stderr, "student")
		recipe.Student.Progress = func(p models.Progress) { bar.SetShare(p.Done, p.Stage) }
		result, err := recipe.Fit(ctx, data)
		bar.Close()
		if err != nil {
			return err
		}
		a.warn(slices.Concat(comparison.Notes, result.Notes, result.Student.Summary().Notes))
		if err := a.save(ctx, result.Student, *out); err != nil {
			return err
		}
		return a.printDistilled(result, comparison, basis, *out)
	}
	return cmd
}

// compare uses the test rows or, if there are none, the plan. It says which in words.
func (a *app) compare(ctx context.Context, r distill.Recipe, train, test *datasets.Table, plan evaluate.Plan) (*distill.Comparison, string, error) {
	if test != nil {
		c, err := r.CompareOn(ctx, train, test)
		return c, fmt.Sprintf("%d test rows", test.Rows()), err
	}
	bar := console.NewBar(a.stderr, "folds")
	defer bar.Close()
	plan.Progress = bar.Set
	c, err := r.Compare(ctx, train, plan)
	return c, describePlan(plan), err
}

func (a *app) printDistilled(r *distill.Result, c *distill.Comparison, basis, file string) error {
	summary, kept, inWords := r.Student.Summary(), "distilled", "distilled"
	if !r.Distilled {
		kept, inWords = "student", "alone"
	}
	result := object{"summary": summary, "rules": summary.Rules, "kept": kept}
	table := [][]string{{"on " + basis}}
	metrics := []evaluate.Metric{evaluate.Accuracy, evaluate.BalancedAccuracy, evaluate.WeightedF1, evaluate.LogLoss}
	if summary.Task == datasets.Regression {
		metrics = evaluate.Metrics(summary.Task)
	}
	for _, m := range metrics {
		table[0] = append(table[0], figures[m].label)
	}
	for _, row := range []struct {
		key, label string
		*evaluate.Result
	}{
		{"teacher", "teacher", &c.Teacher},
		{"student", "student alone", &c.Alone},
		{"tuned", "student alone, tuned", &c.Tuned},
		{"distilled", "distilled student", &c.Distilled},
	} {
		cells := []string{row.label}
		for _, m := range metrics {
			cells = append(cells, figures[m].text(row.Stat(m).Mean))
		}
		table, result[row.key] = append(table, cells), meanScores(row.Result)
	}
	return a.print(console.Table(table)+"\n"+line("student kept", inWords)+summary.String(), withFile(result, file))
}
