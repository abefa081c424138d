package component

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/reflection"
)

// Saved is a value of an interface type in a file. In its settings, a parameter
// is its index in a list that is kept apart, and all else is as encoding/json has it.
type Saved struct {
	Name     string          `json:"name"`
	Settings json.RawMessage `json:"settings"`
}

var paramPointer = reflect.TypeFor[*graph.Param]()

// isComposite reports whether a type can hold a parameter or a component. Any other is left to encoding/json.
var isComposite = reflection.Reaches(func(t reflect.Type) bool {
	return t == paramPointer || t == paramPointer.Elem() || t.Kind() == reflect.Interface && t.NumMethod() > 0
})

// maxDepth bounds the nesting of a network. It also ends a cycle.
const maxDepth = 64

var errTooDeep = fmt.Errorf("the network is nested more than %d deep", maxDepth)

// keyOf returns a field's key, or "-" for one that is left out.
func keyOf(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return cmp.Or(key, f.Name)
}

// Encode returns a component for a file, given the list of parameters. It refuses
// one that would not be read back whole.
func (r *Registry) Encode(component any, params []*graph.Param) (Saved, error) {
	e := encoder{Registry: r, places: map[*graph.Param]int{}}
	for i, p := range params {
		e.places[p] = i
	}
	saved := e.component(reflect.ValueOf(component), 0)
	if e.err != nil {
		return saved, e.err
	}
	again, err := r.Decoder(params).component(saved, 0)
	if err == nil && !reflect.DeepEqual(again.Interface(), component) {
		err = fmt.Errorf("the settings of %s do not survive JSON; export its fields, and give them types that encoding/json reads back", r.culprit(again, reflect.ValueOf(component)))
	}
	return saved, err
}

// culprit names the innermost component in which a copy differs from the original.
func (r *Registry) culprit(a, b reflect.Value) (name string) {
	differs := func(a, b reflect.Value) {
		if name == "" && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			name = r.culprit(a, b)
		}
	}
	switch kind := a.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Interface) && !a.IsNil() && !b.IsNil() && a.Elem().Type() == b.Elem().Type():
		differs(a.Elem(), b.Elem())
	case kind == reflect.Struct:
		for _, f := range reflection.Fields(a.Type()) {
			differs(a.FieldByIndex(f.Index), b.FieldByIndex(f.Index))
		}
	case kind == reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			differs(a.Index(i), b.Index(i))
		}
	}
	if name == "" && r.nameOf(a.Type()) != "" {
		name = a.Type().String()
	}
	return name
}

type encoder struct {
	*Registry
	places map[*graph.Param]int
	err    error // the first
}

func (e *encoder) component(v reflect.Value, depth int) Saved {
	name := e.nameOf(v.Type())
	if name == "" {
		e.err = cmp.Or(e.err, fmt.Errorf("the component %v has no name; call models.Register", v.Type()))
	}
	settings, err := json.Marshal(e.value(v, depth))
	e.err = cmp.Or(e.err, err)
	return Saved{name, settings}
}

// value returns what encoding/json is to write for v.
func (e *encoder) value(v reflect.Value, depth int) any {
	if depth++; depth > maxDepth {
		e.err = cmp.Or(e.err, errTooDeep)
	}
	switch kind := v.Kind(); {
	case e.err != nil:
		return nil
	case !isComposite(v.Type()):
		return v.Interface()
	case kind != reflect.Struct && kind != reflect.Array && v.IsNil():
		return nil
	case v.Type() == paramPointer:
		return e.places[v.Interface().(*graph.Param)]
	case v.Type() == paramPointer.Elem():
		e.err = errors.New("a field holds a graph.Param by value; to be saved, it must be a *graph.Param")
		return nil
	case kind == reflect.Pointer:
		return e.value(v.Elem(), depth)
	case kind == reflect.Interface:
		return e.component(v.Elem(), depth)
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = e.value(v.Index(i), depth)
		}
		return items
	}
	return e.object(v, depth)
}

func (e *encoder) object(v reflect.Value, depth int) map[string]any {
	members := map[string]any{}
	switch {
	case v.Kind() == reflect.Struct:
		for _, f := range reflection.Fields(v.Type()) {
			if field := v.FieldByIndex(f.Index); keyOf(f) != "-" && !field.IsZero() {
				members[keyOf(f)] = e.value(field, depth)
			}
		}
	case v.Type().Key().Kind() != reflect.String:
		e.err = errors.New("a map of layers or parameters must have strings for keys")
	default:
		for key, value := range v.Seq2() {
			members[key.String()] = e.value(value, depth)
		}
	}
	return members
}
