package datasets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/parse"
	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

// An Option changes how data is read. Of two that set the same thing, the
// later wins, except that [Target], [Ignore], [Categorical], [Numeric], [Missing]
// and [Keep] add up.
type Option func(*settings)

// settings holds the options; a zero field leaves the choice to the reader.
type settings struct {
	targets, ignored, categorical []string
	numeric, missing, keep        []string
	dates                         DateOrder
	weight, group, time           string
	task                          Task
	delimiter, decimal            rune
	header                        *bool
	encoding                      string
	limits                        Limits
	ctx                           context.Context
	progress                      func(done, total int)
	workbooks                     sheet.Reader
	schema                        *Schema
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

// Categorical names columns that hold categories, even if some or all of their
// cells are numbers: postcodes, say, or 2, 3, 4 and "more".
func Categorical(names ...string) Option {
	return func(s *settings) { s.categorical = append(s.categorical, names...) }
}

// Numeric names columns that hold quantities, even if leading zeros make them
// look like codes.
func Numeric(names ...string) Option {
	return func(s *settings) { s.numeric = append(s.numeric, names...) }
}

// Missing sets the spellings that, besides an empty cell, stand for no value in
// any column. By default ? does, and so do NA, N/A, NaN, null and the like,
// except among text. Missing("") leaves only the empty cell.
func Missing(spellings ...string) Option {
	return func(s *settings) {
		for _, spelling := range spellings {
			s.missing = append(s.missing, parse.Trim(norm.NFC.String(spelling)))
		}
	}
}

// Dates sets the order of day and month in dates such as 01/02/2024. By default
// the other dates of the column tell.
func Dates(order DateOrder) Option { return func(s *settings) { s.dates = order } }

// Keep names columns whose text is wanted as it is written, in [Table.Kept]: an
// id such as 007, say, to put beside each prediction. It does not change their
// roles, so in training give [Ignore] too for one that is no feature.
func Keep(names ...string) Option {
	return func(s *settings) { s.keep = append(s.keep, names...) }
}

// Weight names the column that holds [Table.Weights]. It is not a feature.
func Weight(name string) Option { return func(s *settings) { s.weight = norm.NFC.String(name) } }

// Group names the column that holds [Table.Groups]. It is not a feature.
func Group(name string) Option { return func(s *settings) { s.group = norm.NFC.String(name) } }

// Time names the column of numbers or dates that holds [Table.Times]. It is not a feature.
func Time(name string) Option { return func(s *settings) { s.time = norm.NFC.String(name) } }

// WithTask sets the task. By default it is classification if the target is
// text, or whole numbers with at least 3 rows per value on average that are at
// most ten or look like labels; otherwise it is regression.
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
// page would: "windows-1250", "shift_jis", "utf-16le". The default is UTF-8.
func Encoding(name string) Option { return func(s *settings) { s.encoding = name } }

// WithLimits replaces the [DefaultLimits].
func WithLimits(limits Limits) Option { return func(s *settings) { s.limits = limits } }

// WithContext makes a read stop with the context's error once it has ended.
func WithContext(ctx context.Context) Option { return func(s *settings) { s.ctx = ctx } }

// WithProgress has a long [Read] call report now and then, with the lines done.
func WithProgress(report func(done, total int)) Option {
	return func(s *settings) { s.progress = report }
}

// WithSchema reads data for a model that was trained on the given schema.
//
// Columns are matched by name and take their types from the schema; the rest
// are not looked at. A file with no header is matched by position, with any
// targets last. The targets may be absent, and rows that lack one are kept, so
// that predictions line up with the input. The result is conformed as by
// [Table.Conform]. [Target], [Ignore], [Categorical], [Numeric] and [WithTask]
// have no effect, and the columns of [Weight] and [Group] may be absent.
func WithSchema(schema Schema) Option { return func(s *settings) { s.schema = &schema } }

func newSettings(opts []Option) (settings, error) {
	s := settings{limits: DefaultLimits(), ctx: context.Background()}
	for _, opt := range opts {
		if opt != nil {
			opt(&s)
		}
	}
	return s, s.validate()
}

// A mention is a flag that names a column.
type mention struct{ flag, name string }

// mentions lists the columns that are not to be features, targets first.
func (s settings) mentions() (all []mention) {
	for _, name := range s.targets {
		all = append(all, mention{"--target", name})
	}
	for _, name := range s.ignored {
		all = append(all, mention{"--ignore", name})
	}
	if s.weight != "" {
		all = append(all, mention{"--weight", s.weight})
	}
	if s.group != "" {
		all = append(all, mention{"--group", s.group})
	}
	if s.time != "" {
		all = append(all, mention{"--time", s.time})
	}
	return all
}

func (s settings) validate() error {
	if s.ctx == nil {
		return errors.New("the context is nil")
	}
	if s.time != "" && s.group != "" {
		return errors.New("the rows can be split by --group or by --time, not by both")
	}
	if s.task != "" && s.task != Classification && s.task != Regression {
		return fmt.Errorf("--task is %q, but must be %s or %s", s.task, Classification, Regression)
	}
	if s.decimal != 0 && s.decimal != '.' && s.decimal != ',' {
		return fmt.Errorf("--decimal is %q, but must be a point or a comma", s.decimal)
	}
	if s.dates != "" && s.dates != DayFirst && s.dates != MonthFirst {
		return fmt.Errorf("--dates is %q, but must be %s or %s", s.dates, DayFirst, MonthFirst)
	}
	for _, name := range s.numeric {
		if slices.Contains(s.categorical, name) {
			return fmt.Errorf("both --numeric and --categorical name %q", name)
		}
	}
	if !utf8.ValidRune(s.delimiter) || strings.ContainsRune("\"\r\n\ufffd", s.delimiter) {
		return fmt.Errorf("--delimiter cannot be %q", s.delimiter)
	}
	for i, name := range s.targets {
		if slices.Contains(s.targets[:i], name) {
			return fmt.Errorf("--target names %q twice", name)
		}
		for _, other := range s.mentions()[len(s.targets):] {
			if other.name == name {
				return fmt.Errorf("both --target and %s name %q", other.flag, name)
			}
		}
	}
	if len(s.targets) > 1 && s.task == Classification && s.schema == nil {
		return errors.New("--task classification takes one --target; several make a regression")
	}
	return s.limits.validate()
}
