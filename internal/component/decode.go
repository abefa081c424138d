package component

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/reflection"
)

// A Decoder reads the components of one file.
type Decoder struct {
	registry *Registry
	params   []*graph.Param
	uses     []int // of each parameter
}

// maxUses bounds the places that share a parameter, and so keeps a network in proportion to its file.
const maxUses = 64

// Decoder returns one for a file with the given parameters.
func (r *Registry) Decoder(params []*graph.Param) *Decoder {
	return &Decoder{r, params, make([]int, len(params))}
}

// Decode returns a saved component, which must be a T.
func Decode[T any](d *Decoder, saved Saved) (component T, err error) {
	err = d.into(reflect.ValueOf(&component).Elem(), saved, 0)
	return component, err
}

// Unused returns a parameter that no component has held so far, or nil.
func (d *Decoder) Unused() *graph.Param {
	if i := slices.Index(d.uses, 0); i >= 0 {
		return d.params[i]
	}
	return nil
}

func (d *Decoder) into(dst reflect.Value, saved Saved, depth int) error {
	v, err := d.component(saved, depth)
	switch {
	case err != nil:
		return err
	case !v.Type().AssignableTo(dst.Type()):
		return fmt.Errorf("the component %q is not a %v", saved.Name, dst.Type())
	}
	dst.Set(v)
	return nil
}

func (d *Decoder) component(saved Saved, depth int) (reflect.Value, error) {
	t := d.registry.typeOf(saved.Name)
	if t == nil {
		return reflect.Value{}, fmt.Errorf("the component %q is unknown; a program that uses its own must call models.Register", saved.Name)
	}
	v := reflect.New(t).Elem()
	err := d.value(v, saved.Settings, depth)
	if err == nil && t.Kind() == reflect.Pointer && v.IsNil() {
		err = errors.New("they are null")
	}
	if err != nil {
		return v, fmt.Errorf("the settings of %q: %w", saved.Name, err)
	}
	return v, nil
}

var null = []byte("null")

func (d *Decoder) value(v reflect.Value, data json.RawMessage, depth int) error {
	switch depth++; {
	case depth > maxDepth:
		return errTooDeep
	case !isComposite(v.Type()):
		return Plain(data, v.Addr().Interface())
	case bytes.Equal(data, null):
		return nil
	case v.Type() == paramPointer:
		return d.param(v, data)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(v.Elem(), data, depth)
	case v.Kind() == reflect.Interface:
		var saved Saved
		if err := Strictly(data, &saved); err != nil {
			return err
		}
		return d.into(v, saved, depth)
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return d.list(v, data, depth)
	}
	return d.object(v, data, depth)
}

func (d *Decoder) param(v reflect.Value, data json.RawMessage) error {
	var i int
	if err := json.Unmarshal(data, &i); err != nil || i < 0 || i >= len(d.params) {
		return fmt.Errorf("there is no parameter %.20s", data)
	}
	if d.uses[i]++; d.uses[i] > maxUses {
		return fmt.Errorf("the parameter %q stands in more than %d places", d.params[i].Name, maxUses)
	}
	v.Set(reflect.ValueOf(d.params[i]))
	return nil
}

func (d *Decoder) list(v reflect.Value, data json.RawMessage, depth int) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	}
	if len(items) != v.Len() {
		return fmt.Errorf("a list has %d items, not %d", len(items), v.Len())
	}
	for i, item := range items {
		if err := d.value(v.Index(i), item, depth); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) object(v reflect.Value, data json.RawMessage, depth int) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		var member reflect.Value
		if v.Kind() == reflect.Map {
			member = reflect.New(v.Type().Elem()).Elem()
		} else {
			fields := reflection.Fields(v.Type())
			at := slices.IndexFunc(fields, func(f reflect.StructField) bool { return keyOf(f) == key && key != "-" })
			if at < 0 {
				return fmt.Errorf("unknown field %q", key)
			}
			member = v.FieldByIndex(fields[at].Index)
		}
		if err := d.value(member, members[key], depth); err != nil {
			return err
		}
		if v.Kind() == reflect.Map {
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), member)
		}
	}
	return nil
}

// Strictly is json.Unmarshal that refuses unknown keys.
func Strictly(data []byte, v any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(v)
}

// Plain is [Strictly] that also refuses null for a number, which encoding/json would read as zero.
func Plain(data []byte, v any) error {
	decode := Strictly
	if !bytes.ContainsRune(data, '{') { // with no keys to check, spare the decoder's copy
		decode = json.Unmarshal
	}
	if err := decode(data, v); err != nil || !bytes.Contains(data, null) {
		return err
	}
	if again, err := json.Marshal(v); err != nil || bytes.Count(again, null) != bytes.Count(data, null) {
		return errors.New("a number is null")
	}
	return nil
}
