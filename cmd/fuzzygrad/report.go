package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fuzzygrad/fuzzygrad/models/explain/report"
)

var reportFile = fileKind{"html", "a fuzzygrad report", opensWith(`<meta name="generator" content="fuzzygrad">`)}

// reportFlags are those of the commands that study a model and write a file.
type reportFlags struct {
	format *dataFlags
	limits limitFlags
	out    string
}

func newReportFlags(cmd *cobra.Command, outHelp string) *reportFlags {
	f := &reportFlags{format: formatFlags(cmd), limits: newLimitFlags(cmd)}
	f.format.addWeight()
	cmd.Flags().StringVar(&f.out, "out", "", outHelp)
	return f
}

// study makes the report on the operands MODEL and DATA, and lets save write something of it.
func (a *app) study(cmd *cobra.Command, args []string, f *reportFlags, save func(*report.Report) error) error {
	if f.out == "" {
		return usagef("%s needs --out, the file to write", cmd.Name())
	}
	if err := cmp.Or(f.limits.read(), checkOut(f.out, args...)); err != nil {
		return err
	}
	ctx := cmd.Context()
	m, data, err := a.load(ctx, args, f.format)
	if err != nil {
		return err
	}
	r, err := report.New(ctx, m, data, *f.limits.Limits)
	if err != nil {
		return err
	}
	a.warnOf(r.Health())
	if err := a.write(ctx, func() error { return save(r) }); err != nil {
		return err
	}
	a.say(fmt.Sprintf("saved the %s as %s", cmd.Name(), f.out))
	return a.print("", object{"file": f.out, "rows": data.Rows(), "health": orEmpty(r.Health())})
}

func (a *app) report() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report MODEL DATA", Args: operands,
		Short:   "Put a model's rules, scores, health and plots on one HTML page",
		Example: "  fuzzygrad report wine.json wine --out wine.html",
	}
	f := newReportFlags(cmd, "the HTML `file` to write")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !slices.Contains([]string{"html", "htm", ""}, extension(f.out)) {
			return usagef("--out %s: the report is a web page, so end its name in .html; a browser can print it as PDF", f.out)
		}
		if err := reportFile.checkOut(f.out, args...); err != nil {
			return err
		}
		return a.study(cmd, args, f, func(r *report.Report) error { return r.SaveFile(f.out) })
	}
	return cmd
}

func (a *app) plot() *cobra.Command {
	cmd := &cobra.Command{
		Use: "plot MODEL DATA", Args: operands,
		Short:   "Save one plot of the report, as SVG or PNG",
		Example: "  fuzzygrad plot wine.json wine --kind confusion --out confusion.png\n  fuzzygrad plot wine.json wine --feature alcohol --out sets.svg",
	}
	var kinds []string
	for _, kind := range report.Kinds() {
		kinds = append(kinds, string(kind))
	}
	f := newReportFlags(cmd, "the `file` to write, ending in .svg or .png")
	kind := cmd.Flags().String("kind", string(report.Sets), "the `name` of the plot: "+strings.Join(kinds, ", "))
	features := cmd.Flags().StringArray("feature", nil, "a `column` to draw the sets or the effect of; may be repeated (default: those that the rules rely on most)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !slices.Contains(kinds, *kind):
			return usagef("--kind is one of %s, not %q", strings.Join(kinds, ", "), *kind)
		case *features != nil && report.Kind(*kind) != report.Sets && report.Kind(*kind) != report.Effects:
			return usagef("--feature is for --kind %s and %s", report.Sets, report.Effects)
		case !slices.Contains([]string{"svg", "png"}, extension(f.out)):
			return usagef("plot needs --out, a file that ends in .svg or .png")
		}
		return a.study(cmd, args, f, func(r *report.Report) error {
			figure, err := r.Plot(report.Kind(*kind), *features...)
			if err != nil {
				return err
			}
			return figure.SaveFile(f.out)
		})
	}
	return cmd
}
