// Package reflection tells what a program can reach in a value of some type.
package reflection

import (
	"reflect"
	"slices"
	"sync"
)

var fields sync.Map // of a type to its fields

// Fields returns the exported fields of a struct. Those of an embedded struct stand in its place.
func Fields(t reflect.Type) (all []reflect.StructField) {
	if known, ok := fields.Load(t); ok {
		return known.([]reflect.StructField)
	}
	for f := range t.Fields() {
		if !f.Anonymous || f.Type.Kind() != reflect.Struct {
			if f.IsExported() {
				all = append(all, f)
			}
			continue
		}
		for _, inner := range Fields(f.Type) {
			inner.Index = slices.Concat(f.Index, inner.Index)
			all = append(all, inner)
		}
	}
	fields.Store(t, all)
	return all
}

// Reaches returns a function that reports whether a type is wanted, or leads to one that is.
func Reaches(wanted func(reflect.Type) bool) func(reflect.Type) bool {
	var search func(t reflect.Type, seen map[reflect.Type]bool) bool
	search = func(t reflect.Type, seen map[reflect.Type]bool) bool {
		if seen[t] || wanted(t) {
			return !seen[t]
		}
		switch seen[t] = true; t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			return search(t.Elem(), seen)
		case reflect.Struct:
			return slices.ContainsFunc(Fields(t), func(f reflect.StructField) bool { return search(f.Type, seen) })
		}
		return false
	}
	var answers sync.Map
	return func(t reflect.Type) bool {
		answer, ok := answers.Load(t)
		if !ok {
			answer = search(t, map[reflect.Type]bool{})
			answers.Store(t, answer)
		}
		return answer.(bool)
	}
}
