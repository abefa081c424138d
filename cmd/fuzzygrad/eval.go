package main

import (
	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
)

func (a *app) eval() *cobra.Command {
	cmd := &cobra.Command{
		Use: "eval MODEL DATA", Args: operands,
		Short:   "Score a saved model, with its confusion matrix",
		Example: "  fuzzygrad eval wine.json wine\n  fuzzygrad eval survey.json answers.csv --weight households --json",
	}
	format := formatFlags(cmd)
	format.addWeight()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, data, err := a.load(cmd.Context(), args, format)
		if err != nil {
			return err
		}
		if len(data.Targets) == 0 {
			return errNoTarget(args[1], m.Schema())
		}
		scores, err := evaluate.Score(m, data)
		if err != nil {
			return err
		}
		a.warn(scores.Notes)
		text, result := describeScores(scores, "")
		result["rules"] = m.Summary().Rules
		return a.print(text, result)
	}
	return cmd
}
