package parse

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const digits = "0123456789"

// IsTime reports whether a cell is a date or a duration.
func IsTime(cell string) bool {
	_, dayFirst := Date(cell, false)
	_, monthFirst := Date(cell, true)
	_, duration := Duration(cell)
	return dayFirst || monthFirst || duration
}

// Days returns the days since 1970-01-01 UTC.
func Days(t time.Time) float64 {
	return (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / (24 * 60 * 60)
}

// Date reads a date, and any time of day after it, in days since 1970.
func Date(cell string, monthFirst bool) (float64, bool) {
	const longest = 60
	if len(cell) > longest || !strings.ContainsAny(cell, "-/. ") || !strings.ContainsAny(cell, digits) {
		return 0, false
	}
	clock, ok := time.Duration(0), true
	if before, _, timed := strings.Cut(cell, ":"); timed {
		before = strings.TrimRight(before, digits)
		clock, ok = parseClock(cell[len(before):])
		cell = strings.TrimRight(before, "T, ")
	}
	day, valid := parseDay(cell, monthFirst)
	return Days(day.Add(clock)), ok && valid
}

func parseDay(text string, monthFirst bool) (time.Time, bool) {
	if strings.ContainsFunc(text, unicode.IsLetter) {
		return parseTime(shortenMonth(text), "2 Jan 2006", "Jan 2 2006", "2006 Jan 2", "2 Jan 06", "Jan 2 06", "Jan 2006")
	}
	i := strings.IndexAny(text, "-/.")
	if i < 0 || strings.Count(text, text[i:i+1]) != 2 {
		return time.Time{}, false
	}
	// With a short year, 1.2.10 and 1-2-10 are more likely versions or scores.
	short := text[i] == '/' || len(text) == len("01.02.10")
	layouts := []string{"2/1/2006", "2/1/06"}
	switch {
	case i == len("2006"):
		layouts = []string{"2006/1/2"}
	case monthFirst:
		layouts = []string{"1/2/2006", "1/2/06"}
	}
	if !short {
		layouts = layouts[:1]
	}
	return parseTime(strings.ReplaceAll(text, text[i:i+1], "/"), layouts...)
}

var (
	monthName = regexp.MustCompile(`(?i)^(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)$`)
	weekday   = regexp.MustCompile(`(?i)^(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?$`)
	dayNumber = regexp.MustCompile(`(?i)^\d+(st|nd|rd|th)?$`)
)

// shortenMonth turns "Wed, January 31st, 2024" into "Jan 31 2024", and other text
// into nothing.
func shortenMonth(text string) string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-/., ", r) }) {
		switch {
		case monthName.MatchString(part):
			parts = append(parts, part[:3])
		case dayNumber.MatchString(part):
			parts = append(parts, strings.TrimRightFunc(part, unicode.IsLetter))
		case !weekday.MatchString(part):
			return ""
		}
	}
	return strings.Join(parts, " ")
}

var clockNoise = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "UTC", "", "GMT", "")

// parseClock returns the time since midnight UTC.
func parseClock(text string) (time.Duration, bool) {
	t, ok := parseTime(clockNoise.Replace(strings.ToUpper(text)),
		"15:04:05", "15:04:05Z07:00", "15:04", "3:04:05PM", "3:04PM", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00")
	return t.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), ok
}

func parseTime(text string, layouts ...string) (time.Time, bool) {
	for i := 0; i < len(layouts) && text != ""; i++ {
		if t, err := time.Parse(layouts[i], text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

var durationForm = regexp.MustCompile(`^(-?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?$`)

// Duration reads h:mm, h:mm:ss or a time such as 1:05 PM, in seconds.
func Duration(cell string) (float64, bool) {
	if !strings.Contains(cell, ":") {
		return 0, false
	}
	parts := durationForm.FindStringSubmatch(cell)
	if parts == nil {
		clock, ok := parseClock(cell)
		return clock.Seconds(), ok
	}
	total := 0.0
	for _, part := range parts[2:] {
		v, _ := strconv.ParseFloat(strings.Replace(part, ",", ".", 1), 64) // absent seconds give 0
		total = 60*total + v
	}
	if parts[1] != "" {
		total = -total
	}
	return total, true
}
