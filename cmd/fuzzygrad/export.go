package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/models/export"
)

// exportedFiles are known by the name of their producer, or of their system.
var exportedFiles = map[string]fileKind{
	"onnx": {"onnx", "an ONNX file from fuzzygrad", opensWith(`(?s)^\x08.\x12\x09fuzzygrad`)},
	"fis":  {"fis", "a .fis file from fuzzygrad", opensWith(`^\[System\]\s+Name='fuzzygrad_`)},
}

// exchangeFlags are those that export and import share.
type exchangeFlags struct {
	out string
	fis export.FIS
	*sizeFlags
}

func newExchangeFlags(cmd *cobra.Command) *exchangeFlags {
	f := &exchangeFlags{fis: export.DefaultFIS()}
	cmd.Flags().StringVar(&f.out, "out", "", "the `file` to write")
	cmd.Flags().StringVar((*string)(&f.fis.Dialect), "dialect", "", "the `tool` to follow where a .fis file means two things: matlab or octave (default: refuse it)")
	f.sizeFlags = newSizeFlags(cmd.Flags(), "bytes", "parameters")
	return f
}

// check applies the limits, and finds the mistakes that show before the input is read.
func (f *exchangeFlags) check() error {
	if err := f.apply(map[string]*int{"bytes": &f.fis.MaxBytes, "parameters": &f.fis.MaxParameters}); err != nil {
		return err
	}
	if f.out == "" {
		return usagef("give --out, the file to write")
	}
	return usage(f.fis.Validate())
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
		if err := f.check(); err != nil {
			return err
		}
		format := cmp.Or(strings.ToLower(*chosen), extension(f.out))
		convert := map[string]func(*models.Model) (*export.File, error){"onnx": export.ONNX, "fis": f.fis.Export}[format]
		if convert == nil {
			return usagef("--format must be onnx or fis, not %q", cmp.Or(*chosen, format))
		}
		if err := exportedFiles[format].checkOut(f.out, args[0]); err != nil {
			return err
		}
		if format != "fis" && (cmd.Flags().Changed("margin") || cmd.Flags().Changed("dialect")) {
			return usagef("--margin and --dialect are for --format fis")
		}
		m, err := f.loadModel(args[0])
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
