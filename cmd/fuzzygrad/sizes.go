package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// sizeFlags hold the values of --limit.
type sizeFlags struct {
	known []string
	given map[string]int
}

func newSizeFlags(set *pflag.FlagSet, known ...string) *sizeFlags {
	f := &sizeFlags{known: known}
	set.StringToIntVar(&f.given, "limit", nil, "change a limit, as `NAME=N`: "+f.names())
	return f
}

func (f *sizeFlags) names() string {
	last := len(f.known) - 1
	return strings.Join(f.known[:last], ", ") + " or " + f.known[last]
}

// apply checks all the limits that were given, and sets those that have a place.
func (f *sizeFlags) apply(places map[string]*int) error {
	for _, name := range slices.Sorted(maps.Keys(f.given)) {
		n := f.given[name]
		if !slices.Contains(f.known, name) || n < 1 {
			return usagef("--limit %s=%d: give a positive number for one of %s", name, n, f.names())
		}
		if place, ok := places[name]; ok {
			*place = n
		}
	}
	return nil
}
