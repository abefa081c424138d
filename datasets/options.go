package datasets

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// An Option changes how data is read. Of two that set the same thing, the
// later wins, except that [Target] and [Ignore] add up.
type Option func(*settings)

// settings holds the options; a zero field leaves the choice to the reader.
type settings struct {
	targets, ignored   []string
	task               Task
	delimiter, decimal rune
	header             *bool
	encoding           string
	limits             Limits
	schema             *Schema
}

// Target names the columns to predict. The default is the last column that is
// not ignored. The columns of a file with no header are x1, x2 and so on.
func Target(names ...string) Option {
	return func(s *settings) { s.targets = append(s.targets, names...) }
}

// Ignore names columns to leave out.
func Ignore(names ...string) Option {
	return func(s *settings) { s.ignored = append(s.ignored, names...) }
}

// WithTask sets the task. By default it is classification if the target is
// text, or whole numbers with at most 50 distinct values and at least 3 rows
// per value on average; otherwise it is regression.
func WithTask(task Task) Option { return func(s *settings) { s.task = task } }

// Delimiter sets the character between cells. A space stands for any run of
// spaces. By default the reader tries tab, semicolon, bar, comma and space.
func Delimiter(r rune) Option { return func(s *settings) { s.delimiter = r } }

// Decimal sets the decimal mark, '.' or ','. By default the numbers tell.
func Decimal(r rune) Option { return func(s *settings) { s.decimal = r } }

// Header says whether the first row of the table, below any title, names the
// columns. By default the reader compares that row with the rest.
func Header(present bool) Option { return func(s *settings) { s.header = &present } }

// Encoding names the encoding of text that has no byte-order mark, as a web
// page would: "windows-1250", "shift_jis", "utf-16le". The default is UTF-8, or
// Windows-1252 for text that is not valid UTF-8.
func Encoding(name string) Option { return func(s *settings) { s.encoding = name } }

// WithLimits replaces the [DefaultLimits].
func WithLimits(limits Limits) Option { return func(s *settings) { s.limits = limits } }

// WithSchema reads data for a model that was trained on the given schema.
//
// Columns are matched by name and take their types from the schema; the rest
// are not looked at. A file with no header is matched by position, with any
// targets last. The targets may be absent, and rows that lack one are kept, so
// that predictions line up with the input. The result is conformed as by
// [Table.Conform]. [Target], [Ignore] and [WithTask] have no effect.
func WithSchema(schema Schema) Option { return func(s *settings) { s.schema = &schema } }

func newSettings(opts []Option) (settings, error) {
	s := settings{limits: DefaultLimits()}
	for _, opt := range opts {
		if opt != nil {
			opt(&s)
		}
	}
	return s, s.validate()
}

func (s settings) validate() error {
	if s.task != "" && s.task != Classification && s.task != Regression {
		return fmt.Errorf("--task is %q, but must be %s or %s", s.task, Classification, Regression)
	}
	if s.decimal != 0 && s.decimal != '.' && s.decimal != ',' {
		return fmt.Errorf("--decimal is %q, but must be a point or a comma", s.decimal)
	}
	if !utf8.ValidRune(s.delimiter) || strings.ContainsRune("\"\r\n\ufffd", s.delimiter) {
		return fmt.Errorf("--delimiter cannot be %q", s.delimiter)
	}
	for i, name := range s.targets {
		if slices.Contains(s.targets[:i], name) {
			return fmt.Errorf("--target names %q twice", name)
		}
		if slices.Contains(s.ignored, name) {
			return fmt.Errorf("both --target and --ignore name %q", name)
		}
	}
	return s.limits.validate()
}
