package xlsx

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const lastDate = 2958465 // 31 December 9999

// serialText writes a count of days, which is not negative, as a date.
func serialText(days float64, date1904 bool) string {
	if days < 1 && !date1904 { // before the first day, so only a time
		return durationText(days)
	}
	t, _ := excelize.ExcelDateToTime(days, date1904) // only a negative number fails
	return dateText(t)
}

func dateText(t time.Time) string {
	return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), " 00:00:00")
}

// durationText writes days as h:mm:ss, with any milliseconds.
func durationText(days float64) string {
	sign, ms := "", int64(math.Round(days*24*60*60*1000))
	if ms < 0 {
		sign, ms = "-", -ms
	}
	fraction := strings.TrimRight(fmt.Sprintf(".%03d", ms%1000), "0.")
	return fmt.Sprintf("%s%d:%02d:%02d%s", sign, ms/3_600_000, ms/60_000%60, ms/1000%60, fraction)
}

// isoText respells a date or time that is saved in ISO 8601, as in strict workbooks.
func isoText(saved string) string {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, saved); err == nil {
			return dateText(t)
		}
	}
	if t, err := time.Parse(time.TimeOnly, saved); err == nil {
		return durationText(t.Sub(t.Truncate(24*time.Hour)).Hours() / 24)
	}
	return saved
}
