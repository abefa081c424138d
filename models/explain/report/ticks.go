package report

import (
	"math"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/internal/units"
)

const secondsPerDay = 24 * 60 * 60

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct {
	whole   bool // no fractions
	percent bool
}

func (r roundTicks) Ticks(lo, hi float64) (ticks []plot.Tick) {
	unit := math.Pow10(int(math.Floor(math.Log10((hi - lo) / 6))))
	step := unit
	for _, factor := range []float64{2, 5, 10} {
		if (hi-lo)/step > 6 {
			step = factor * unit
		}
	}
	if r.whole {
		step = max(step, 1)
	}
	first := math.Ceil(lo / step)
	for k := 0.0; k < 8 && (first+k)*step <= hi+step*1e-9; k++ {
		v := (first + k) * step
		label := strconv.FormatFloat(v, 'g', 12, 64)
		if r.percent {
			label = strconv.FormatFloat(100*v, 'g', 12, 64) + "%"
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
	return ticks
}

// room returns how far to pad a range on each side, so that it has some width even beside its size.
func room(lo, hi, share float64) float64 {
	size := max(math.Abs(lo), math.Abs(hi))
	if lo == hi {
		return max(1, 1e-3*size)
	}
	return max(share*(hi-lo), 0x1p-50*size, 1e-300)
}

// graduate fixes the ticks of an axis whose range is set, for values in some unit.
func graduate(axis *plot.Axis, unit datasets.Unit) {
	if pad := room(axis.Min, axis.Max, 0); axis.Max-axis.Min < pad {
		axis.Min, axis.Max = axis.Min-pad, axis.Max+pad
	}
	lo, hi := axis.Min, axis.Max
	var ticks []plot.Tick
	if unit != "" {
		ticks = timeTicks(unit, lo, hi)
	}
	switch {
	case len(ticks) > 0:
	case hi-lo > 1e-6*math.Abs(lo):
		ticks = roundTicks{}.Ticks(lo, hi)
	default: // labels would differ only in their last digits, so they count from a round number
		step := units.Step("", 10*(hi-lo))
		origin, _ := strconv.ParseFloat(strconv.FormatFloat(math.Round(lo/step)*step, 'g', 15, 64), 64)
		ticks = roundTicks{}.Ticks(lo-origin, hi-origin)
		for i := range ticks {
			ticks[i].Value += origin
		}
		axis.Label.Text = strings.TrimPrefix(axis.Label.Text+", counted from "+units.Exact("", origin), ", ")
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

// timeTicks marks a few round dates or durations, as their labels are long. It
// returns none for a range that a clock or a calendar does not suit.
func timeTicks(unit datasets.Unit, lo, hi float64) (ticks []plot.Tick) {
	const most, farthest = 3.5, 700_000 // days, which keeps to the years 1 to 9999
	second := 1.0
	if unit == datasets.Date {
		second = 1.0 / secondsPerDay
	}
	if hi-lo < 2*second || max(-lo, hi) > farthest*secondsPerDay*second {
		return nil
	}
	if unit == datasets.Date && hi-lo > 60 {
		return monthTicks(lo, hi)
	}
	base := units.Step(unit, max(second, (hi-lo)/most))
	step := base
	for _, factor := range []float64{2, 3, 6, 12} {
		if (hi-lo)/step > most {
			step = factor * base
		}
	}
	for k := math.Ceil(lo / step); k*step <= hi; k++ {
		// The time goes under the date.
		ticks = append(ticks, plot.Tick{Value: k * step, Label: strings.Replace(datasets.Field{Unit: unit}.Format(k*step), " ", "\n", 1)})
	}
	return ticks
}

// monthTicks marks the first days of up to five months or years.
func monthTicks(lo, hi float64) (ticks []plot.Tick) {
	step, layout := 1, "2006-01"
	for _, months := range []int{2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12000} {
		if (hi-lo)/30.4/float64(step) > 4.5 {
			step = months
		}
	}
	if step >= 12 {
		layout = "2006"
	}
	for month := time.Unix(int64(lo*secondsPerDay), 0).UTC().Year() * 12 / step * step; ; month += step {
		date := time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
		switch v := float64(date.Unix()) / secondsPerDay; {
		case v > hi:
			return ticks
		case v >= lo:
			ticks = append(ticks, plot.Tick{Value: v, Label: date.Format(layout)})
		}
	}
}
