package datasets

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
)

// A Unit says what the numbers of a column measure. The zero Unit is a plain number.
type Unit string

// The units that the reader recognises.
const (
	Date     Unit = "date"     // days since 1970-01-01 UTC, with a fraction for the time
	Duration Unit = "duration" // seconds
)

const secondsPerDay = 24 * 60 * 60

// Format shows a value of a numeric field, to the nearest second if it has a
// unit: a date as 2024-01-31 or 2024-01-31 13:05:00, and a duration as h:mm:ss.
func (f Field) Format(v float64) string {
	const firstDay, lastDay = -719528, 2932896 // of the years 0 and 9999
	switch {
	case f.Unit == Date && firstDay <= v && v <= lastDay:
		seconds := int64(math.Round(v * secondsPerDay))
		if seconds%secondsPerDay == 0 {
			return time.Unix(seconds, 0).UTC().Format(time.DateOnly)
		}
		return time.Unix(seconds, 0).UTC().Format(time.DateTime)
	case f.Unit == Duration && math.Abs(v) < 1<<53:
		sign, seconds := "", int64(math.Round(v))
		if seconds < 0 {
			sign, seconds = "-", -seconds
		}
		return fmt.Sprintf("%s%d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// formats reports whether text is a value of the unit as [Field.Format] shows it.
func (u Unit) formats(text string) bool {
	v, ok := parse.Duration(text)
	if u == Date {
		v, ok = parseDateIn(text, DayFirst)
	}
	return ok && Field{Unit: u}.Format(v) == text
}

func (u Unit) noun() string { return cmp.Or(string(u), "number") }

// A DateOrder tells the day from the month in a date such as 01/02/2024.
type DateOrder string

// The two orders. A date that begins with its year is read alike under both.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

func parseDateIn(cell string, order DateOrder) (float64, bool) {
	return parse.Date(cell, order == MonthFirst)
}
