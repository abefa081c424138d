package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/models"
)

func (a *app) importFIS() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE.fis", Args: operands,
		Short:   "Make a model of a Sugeno system from MATLAB or Octave",
		Example: "  fuzzygrad import tipper.fis --out tipper.json\n  fuzzygrad import wine.fis --class-target class --out imported.json",
	}
	f := newExchangeFlags(cmd)
	cmd.Flags().StringVar(&f.fis.ClassTarget, "class-target", "", "make a classifier of this `column`, with each output as a class")
	cmd.Flags().StringVar(&f.fis.Encoding, "encoding", "", encodingUsage)
	read := func(path string) (*models.Model, []string, error) {
		if path == "-" {
			return f.fis.Import(a.stdin)
		}
		return f.fis.ImportFile(path)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(f.check(), modelFile.checkOut(f.out, args[0])); err != nil {
			return err
		}
		m, notes, err := read(args[0])
		if err != nil {
			return err
		}
		if err := a.save(cmd.Context(), m, f.out); err != nil {
			return err
		}
		a.warn(notes)
		summary, outputs := m.Summary(), m.Classes()
		if outputs == nil {
			outputs = summary.Targets
		}
		var inputs []string
		for _, in := range m.Inputs() {
			inputs = append(inputs, in.Feature)
		}
		return a.printExchanged(f.out, inputs, outputs, object{"task": summary.Task, "rules": summary.Rules})
	}
	return cmd
}
