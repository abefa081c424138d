package main

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/atomicfile"
)

func (a *app) predict() *cobra.Command {
	cmd := &cobra.Command{
		Use: "predict MODEL DATA", Args: operands,
		Short: "Print a saved model's predictions as CSV",
		Example: "  fuzzygrad predict wine.json new.csv --proba\n  fuzzygrad predict wine.json new.csv --keep id --out predictions.csv\n" +
			"  zcat many.csv.gz | fuzzygrad predict wine.json - > predictions.csv",
	}
	format := formatFlags(cmd)
	proba := cmd.Flags().Bool("proba", false, "add a column p_<label> with the probability of each class")
	level := cmd.Flags().Float64("interval", 0, "add the columns lower and upper, which hold the target for about this `share` of new rows")
	reasons := cmd.Flags().Int("reasons", 0, "add columns with this `number` of the features that moved each row most, and their effects")
	raw := cmd.Flags().Bool("raw", false, "do not put an apostrophe before text that a spreadsheet would run as a formula")
	cmd.Flags().StringArrayVar(&format.kept, "keep", nil, "a `column` of DATA, such as an id, to copy before the predictions; may be repeated")
	out := cmd.Flags().String("out", "", "the CSV `file` to write (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		m, err := format.loadModel(args[0])
		if err != nil {
			return err
		}
		if *proba && m.Classes() == nil {
			return usagef("--proba needs a classifier, and %s is a regression model", args[0])
		}
		sheet := newPredictionSheet(m, format.kept, *proba, *raw)
		if cmd.Flags().Changed("interval") {
			if err := sheet.addIntervals(*level); err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("reasons") {
			if sheet.reasons, err = newReasonColumns(ctx, m, *reasons); err != nil {
				return err
			}
		}
		if err := cmp.Or(sheet.check(), fileKind{"csv", "a file of such predictions", sheet.recognises}.checkOut(*out, args...)); err != nil {
			return err
		}
		write := func(w io.Writer) error {
			notes, err := sheet.write(w, a.blocks(ctx, args[1], format, m.Schema()))
			a.warn(notes)
			return err
		}
		switch {
		case *out == "" && a.json:
			return a.predictJSON(ctx, sheet, args[1], format)
		case *out == "":
			return write(a.stdout)
		}
		if err := a.write(ctx, func() error { return atomicfile.Write(*out, write) }); err != nil {
			return err
		}
		a.say("saved the predictions as " + *out)
		return a.print("", object{"file": *out, "rows": sheet.rows})
	}
	return cmd
}

// predictJSON prints one object, so it reads the data whole.
func (a *app) predictJSON(ctx context.Context, sheet *predictionSheet, name string, format *dataFlags) error {
	data, err := a.read(ctx, name, format, datasets.WithSchema(sheet.model.Schema()))
	if err != nil {
		return err
	}
	p, err := sheet.model.Predict(data)
	if err != nil {
		return err
	}
	a.warn(p.Notes)
	numbers, err := sheet.numbers(p)
	if err != nil {
		return err
	}
	columns := object{}
	for j, cells := range sheet.texts(data, p) {
		columns[sheet.textNames[j]] = cells
	}
	for j, name := range sheet.numberNames {
		columns[name] = sheet.column(numbers, j)
	}
	features, effects, err := sheet.reasons.columns(data)
	if err != nil {
		return err
	}
	for j, names := range slices.Collect(slices.Chunk(sheet.reasons.names(), 2)) {
		columns[names[0]], columns[names[1]] = features[j], effects[j]
	}
	far := make([][]string, data.Rows())
	for i, names := range p.OutsideColumns {
		far[i] = append([]string{}, names...)
	}
	return a.print("", object{"rows": data.Rows(), "outside": p.Outside, "outside_columns": far, "unfired": p.Unfired, "columns": columns})
}
