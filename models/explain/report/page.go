package report

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/prose"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
	"github.com/fuzzygrad/fuzzygrad/models/evaluate"
	"github.com/fuzzygrad/fuzzygrad/models/explain"
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"clean": clean, "percent": percent, "tally": tally, "figure": figure,
	"capital": func(text string) string { return strings.ToUpper(text[:1]) + text[1:] },
	"shade": func(i int) string {
		c := shade(i)
		return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
	},
}).Parse(pageText))

// A page is what the template shows.
type page struct {
	Title, Subtitle string
	Tiles           []tile
	Seen            bool // the table may be the one that the model was trained on
	Plain           bool // every check of health applies
	Health          []explain.Warning
	Book            *explain.Rulebook
	Scores          *evaluate.Scores
	Figures         map[string]*picture // by kind
	Summary         string
	Notes           []string
}

// A tile shows one figure with its meaning.
type tile struct{ Value, Label, Meaning string }

type picture struct {
	SVG            template.HTML
	Title, Caption string
	Wide           bool
}

var captions = map[Kind][2]string{
	Sets: {"The conditions, over the data", "Each curve shows how well a value fits one rule's condition, from 0 (not at all) to 1 (fully); " +
		"for categories there are dots. Grey bars show where the rows lie. Drawn are the features that the rules rely on most, with the rules that name them."},
	Importance: {"Which features matter", "How much each feature moves the predictions, on average. This describes the model: it does not show cause and effect."},
	Activation: {"Which rules serve which rows", "Each rule's average weight in the rows of each column. A rule that stands out in one column specialises in those rows."},
	Confusion:  {"Hits and misses", "The number of rows with each observed and predicted class. Those on the diagonal are right. Shading is by the share of each line."},
	Calibration: {"Can the probabilities be trusted?", "Rows are grouped by the probability that the model gave. " +
		"Near the dashed line, 80% means 80%. Below it, the probabilities are too high; above it, too low."},
	Fit:       {"Observed against predicted", "Each dot is a row, from a sample if there are many. On the dashed line, the prediction is exact."},
	Residuals: {"What the model misses", "Errors should scatter evenly about the dashed line. A curve or a funnel shows where the model is less reliable."},
	History:   {"How training went", "The error that training lowers, after each pass over the rows. It should fall and then level off."},
}

// SaveFile writes the page to a file. A failure leaves an existing one as it was.
func (r *Report) SaveFile(path string) error { return save(path, r.WriteHTML) }

// WriteHTML writes the page, with every plot that applies.
func (r *Report) WriteHTML(w io.Writer) error {
	if err := r.check(); err != nil {
		return err
	}
	s := r.model.Summary()
	p := page{
		Title:    "A fuzzy model that predicts " + short(strings.Join(s.Targets, ", "), 80),
		Subtitle: "Studied on " + prose.Count(r.rows, "row"),
		Tiles:    r.tiles(), Health: r.health, Book: r.book, Scores: r.scores, Figures: map[string]*picture{},
		Seen:  r.rows == s.Rows || r.rows == s.Rows+s.ValidationRows,
		Notes: s.Notes, Plain: r.book != nil && r.book.Agreement != nil,
	}
	if r.book == nil {
		p.Title = strings.Replace(p.Title, "fuzzy ", "", 1)
	}
	if r.name != "" {
		p.Subtitle += " of " + clean(r.name)
	}
	if r.scores != nil {
		p.Notes = append(p.Notes, r.scores.Notes...)
	}
	for i := range s.Targets {
		s.Targets[i] = clean(s.Targets[i])
	}
	p.Summary = s.String()
	for _, kind := range Kinds() {
		f, err := r.Plot(kind)
		if absent(err) {
			continue
		}
		var svg strings.Builder
		if err == nil {
			err = f.WriteSVG(&svg)
		}
		if err != nil {
			return err
		}
		// The SVG writer has escaped all text, and HTML takes no XML declaration.
		_, element, _ := strings.Cut(svg.String(), "<svg")
		width, _ := f.size()
		p.Figures[string(kind)] = &picture{template.HTML("<svg" + element), captions[kind][0], captions[kind][1], width > 1.2*halfWidth}
	}
	var html strings.Builder
	if err := pageTemplate.Execute(&html, p); err != nil {
		return fmt.Errorf("report: %w", err)
	}
	return send(w, html.String())
}

func (r *Report) tiles() []tile {
	s := r.scores
	switch {
	case s == nil:
		return nil
	case s.Task == datasets.Classification:
		var commonest, total float64
		for _, c := range s.Classes {
			commonest, total = max(commonest, c.Support), total+c.Support
		}
		return []tile{
			{percent(s.Accuracy), "accuracy", "of the rows get the right class; always naming the commonest would give " + percent(commonest/total)},
			{percent(s.BalancedAccuracy), "balanced accuracy", "the same, with each class counting alike, however rare"},
			{figure(s.ROCAUC), "ROC AUC", "how well it ranks the rows: 0.5 is chance, and 1 is perfect"},
			{figure(s.LogLoss), "log loss", "the error of the probabilities: 0 is perfect"},
		}
	case len(s.Targets) > 1:
		return []tile{{figure(s.R2), "mean R²", "the share of the targets' variation that the model accounts for: 1 is perfect"}}
	}
	inUnits := figure
	if unit := r.sample.Targets[0].Unit; unit != "" {
		inUnits = func(v float64) string { return units.Difference(unit, v, v) }
	}
	return []tile{
		{figure(s.R2), "R²", "the share of the variation that the model accounts for: 1 is perfect"},
		{inUnits(s.MAE), "mean error", "how far a prediction is off on average, in the target's units"},
		{inUnits(s.RMSE), "RMSE", "the same, with large errors counting for more"},
	}
}

const undefined = "–"

func percent(share float64) string {
	if math.IsNaN(share) {
		return undefined
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func figure(v float64) string {
	if math.IsNaN(v) {
		return undefined
	}
	return rounded(v, math.Abs(v)/10)
}
