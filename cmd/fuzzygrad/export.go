package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/export"
)

// exchangeFlags are those that export and import share.
type exchangeFlags struct {
	out    string
	fis    export.FIS
	limits map[string]int
}

func newExchangeFlags(cmd *cobra.Command) *exchangeFlags {
	f := &exchangeFlags{fis: export.DefaultFIS()}
	cmd.Flags().StringVar(&f.out, "out", "", "the `file` to write")
	cmd.Flags().StringVar((*string)(&f.fis.Dialect), "dialect", "", "the `tool` to follow where a .fis file means two things: matlab or octave (default: refuse it)")
	cmd.Flags().StringToIntVar(&f.limits, "limit", nil, "change a limit, as `NAME=N`: bytes or parameters")
	return f
}

// check applies the limits, and finds the mistakes that show before the input is read.
func (f *exchangeFlags) check(input string, checkFile func(string, ...string) error) error {
	places := map[string]*int{"bytes": &f.fis.MaxBytes, "parameters": &f.fis.MaxParameters}
	for name, n := range f.limits {
		if places[name] == nil || n < 1 {
			return usagef("--limit %s=%d: give a positive number for bytes or parameters", name, n)
		}
		*places[name] = n
	}
	if f.out == "" {
		return usagef("give --out, the file to write")
	}
	return cmp.Or(usage(f.fis.Validate()), checkFile(f.out, input))
}

func (a *app) export() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export MODEL", Args: operands,
		Short:   "Write a saved model as ONNX, or as a .fis file for MATLAB and Octave",
		Example: "  fuzzygrad export wine.json --format onnx --out wine.onnx\n  fuzzygrad export wine.json --out wine.fis --margin 0.25",
	}
	f := newExchangeFlags(cmd)
	chosen := cmd.Flags().String("format", "", "onnx or fis (default: the extension of --out)")
	cmd.Flags().Float64Var(&f.fis.Margin, "margin", f.fis.Margin, "widen each range in a .fis file, on both sides, by this `multiple` of the training range")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.check(args[0], checkOut); err != nil {
			return err
		}
		format := cmp.Or(strings.ToLower(*chosen), extension(f.out))
		convert := map[string]func(*models.Model) (*export.File, error){"onnx": export.ONNX, "fis": f.fis.Export}[format]
		if convert == nil {
			return usagef("--format must be onnx or fis, not %q", cmp.Or(*chosen, format))
		}
		if err := checkExtension(f.out, format); err != nil {
			return err
		}
		if format != "fis" && (cmd.Flags().Changed("margin") || cmd.Flags().Changed("dialect")) {
			return usagef("--margin and --dialect are for --format fis")
		}
		m, err := (&dataFlags{limits: f.limits}).loadModel(args[0])
		if err != nil {
			return err
		}
		file, err := convert(m)
		if err != nil {
			return err
		}
		if err := a.write(cmd.Context(), func() error { return file.SaveFile(f.out) }); err != nil {
			return err
		}
		a.warn(file.Notes)
		return a.printExchanged(f.out, file.Inputs, file.Outputs, object{"format": format, "rules": m.Summary().Rules})
	}
	return cmd
}

// printExchanged tells what a file that has been written takes and gives.
func (a *app) printExchanged(path string, inputs, outputs []string, result object) error {
	result["file"], result["inputs"], result["outputs"] = path, inputs, outputs
	return a.print(fmt.Sprintf("wrote    %s\nrules    %d\ninputs   %d: %s\noutputs  %d: %s\n",
		path, result["rules"], len(inputs), some(inputs), len(outputs), some(outputs)), result)
}

// some lists the first few names.
func some(names []string) string {
	const shown = 6
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}
