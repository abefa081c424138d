package graph

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/reflection"
)

var paramType = reflect.TypeFor[Param]()

// mayHold reports whether a value of some type can reach a parameter.
var mayHold = reflection.Reaches(func(t reflect.Type) bool { return t == paramType || t.Kind() == reflect.Interface })

// A reference is a pointer with its type, since a struct shares its address with its first field.
type reference struct {
	address uintptr
	reflect.Type
}

// ParamsOf returns the parameters that some values hold, each once and in order. It
// looks in exported fields, and through pointers, interfaces, slices, arrays and maps.
// So a layer or a component owns a parameter by having it in such a field.
func ParamsOf(values ...any) (params []*Param) {
	seen := map[reference]bool{}
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch {
		case !v.IsValid() || !mayHold(v.Type()):
		case v.Type() == paramType && v.CanAddr():
			params = append(params, v.Addr().Interface().(*Param))
		case v.Kind() == reflect.Interface:
			visit(v.Elem())
		case v.Kind() == reflect.Pointer:
			if at := (reference{v.Pointer(), v.Type()}); !seen[at] {
				seen[at] = true
				visit(v.Elem())
			}
		case v.Kind() == reflect.Struct:
			for _, f := range reflection.Fields(v.Type()) {
				visit(v.FieldByIndex(f.Index))
			}
		case v.Kind() == reflect.Map:
			keys := v.MapKeys()
			slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
			for _, key := range keys {
				visit(v.MapIndex(key))
			}
		default:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		}
	}
	visit(reflect.ValueOf(values))
	return params
}

// Clone returns a copy of v with its own copy of all that [ParamsOf] finds, and of
// the slices and maps on the way. A parameter that stands in two places still does.
func Clone[T any](v T) T {
	cloner{}.detach(reflect.ValueOf(&v).Elem())
	return v
}

// A cloner holds the copy of each pointer.
type cloner map[reference]reflect.Value

// detach replaces what v refers to by copies.
func (c cloner) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range reflection.Fields(v.Type()) {
			c.detach(v.FieldByIndex(f.Index))
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(c.copy(v.Elem()))
		}
	case reflect.Pointer:
		if v.IsNil() || !mayHold(v.Type()) {
			return
		}
		at := reference{v.Pointer(), v.Type()}
		if _, ok := c[at]; !ok {
			c[at] = reflect.New(v.Type().Elem())
			c[at].Elem().Set(v.Elem())
			c.detach(c[at].Elem())
		}
		v.Set(c[at])
	case reflect.Map:
		if !v.IsNil() {
			entries := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, value := range v.Seq2() {
				entries.SetMapIndex(key, c.copy(value))
			}
			v.Set(entries)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		}
		for i := 0; i < v.Len() && v.Type().Elem().Kind() >= reflect.Array; i++ { // the lesser kinds are numbers
			c.detach(v.Index(i))
		}
	}
}

func (c cloner) copy(v reflect.Value) reflect.Value {
	duplicate := reflect.New(v.Type()).Elem()
	duplicate.Set(v)
	c.detach(duplicate)
	return duplicate
}
