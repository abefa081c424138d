// Package jsonstream writes what encoding/json would, without holding it all in
// memory: json.Encoder buffers a whole value, which for a model can be gigabytes.
package jsonstream

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
)

// Encode writes v and a newline. It goes into structs, maps and slices, and leaves all
// else to [json.Marshal]. The keys of maps must be strings, and no field may hide another.
func Encode(w io.Writer, v any) error {
	e := encoder{w: bufio.NewWriter(w)}
	e.value(v)
	e.write("\n")
	if e.err != nil {
		return e.err
	}
	return e.w.Flush()
}

// chunk is the most elements of a slice that are marshalled at once.
const chunk = 1024

type encoder struct {
	w   *bufio.Writer
	err error // the first
}

func (e *encoder) write(text string) {
	if e.err == nil {
		_, e.err = e.w.WriteString(text)
	}
}

func (e *encoder) marshal(v any) string {
	text, err := json.Marshal(v)
	e.err = cmp.Or(e.err, err)
	return string(text)
}

func (e *encoder) value(x any) {
	_, custom := x.(json.Marshaler)
	switch v := reflect.ValueOf(x); {
	case custom:
		e.write(e.marshal(x))
	case v.Kind() == reflect.Struct:
		e.object(fields(v))
	case v.Kind() == reflect.Map && v.Len() > 0:
		e.object(entries(v))
	case v.Kind() == reflect.Slice && v.Len() > 0 && v.Type().Elem().Kind() != reflect.Uint8:
		e.array(v)
	default:
		e.write(e.marshal(x))
	}
}

// array takes a long slice to hold small elements, and a short one large ones.
func (e *encoder) array(v reflect.Value) {
	separator := "["
	for i := 0; i < v.Len() && e.err == nil; separator = "," {
		if e.write(separator); v.Len() <= chunk {
			e.value(v.Index(i).Interface())
			i++
		} else if text := e.marshal(v.Slice(i, min(i+chunk, v.Len())).Interface()); e.err == nil {
			e.write(text[1 : len(text)-1])
			i += chunk
		}
	}
	e.write("]")
}

type member struct {
	key   string
	value reflect.Value
}

func (e *encoder) object(members []member) {
	e.write("{")
	for i, m := range members {
		if i > 0 {
			e.write(",")
		}
		e.write(e.marshal(m.key) + ":")
		e.value(m.value.Interface())
	}
	e.write("}")
}

func entries(v reflect.Value) (members []member) {
	for key, value := range v.Seq2() {
		members = append(members, member{key.String(), value})
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	return members
}

func fields(v reflect.Value) (members []member) {
	for _, f := range reflect.VisibleFields(v.Type()) {
		tag, value := strings.Split(f.Tag.Get("json"), ","), v.FieldByIndex(f.Index)
		omitted := slices.Contains(tag[1:], "omitzero") && value.IsZero() || slices.Contains(tag[1:], "omitempty") && empty(value)
		if f.IsExported() && !f.Anonymous && tag[0] != "-" && !omitted {
			members = append(members, member{cmp.Or(tag[0], f.Name), value})
		}
	}
	return members
}

func empty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice:
		return v.Len() == 0
	}
	return v.Kind() != reflect.Struct && v.IsZero()
}
