// Package component names the types that a network is made of, and writes and reads
// any network of them as JSON.
package component

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/fuzzygrad/fuzzygrad/internal/reflection"
)

// A Registry holds the names of types. It is safe for concurrent use.
type Registry struct {
	mu      sync.RWMutex
	types   map[string]reflect.Type
	names   map[reflect.Type]string
	builtin map[reflect.Type]bool
}

// NewRegistry returns a registry with the built-in components of some tables.
func NewRegistry(tables ...map[string]any) *Registry {
	r := &Registry{types: map[string]reflect.Type{}, names: map[reflect.Type]string{}, builtin: map[reflect.Type]bool{}}
	for _, table := range tables {
		for name, component := range table {
			t := reflect.TypeOf(component)
			r.types[name], r.names[t], r.builtin[t] = t, name, true
		}
	}
	return r
}

// Add names the type of a component. Adding the same again does nothing.
func (r *Registry) Add(name string, component any) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := reflect.TypeOf(component)
	for other, known := range r.types {
		if (other == name) != (known == t) {
			return fmt.Errorf("cannot register %v as %q: %v is registered as %q", t, name, known, other)
		}
	}
	r.types[name], r.names[t] = t, name
	return nil
}

func (r *Registry) nameOf(t reflect.Type) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.names[t]
}

func (r *Registry) typeOf(name string) reflect.Type {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.types[name]
}

// Describe names a part for people: a registered one by that name and any plain settings, and another by its type.
func (r *Registry) Describe(part any) string {
	t := reflect.TypeOf(part)
	name := r.nameOf(t)
	if name == "" {
		name = fmt.Sprint(t)
		return name[strings.LastIndex(name, ".")+1:]
	}
	if isComposite(t) {
		return name
	}
	if settings, err := json.Marshal(part); err == nil && string(settings) != "{}" {
		name += strings.NewReplacer("{", "(", "}", ")", `"`, "", ":", "=", ",", " ").Replace(string(settings))
	}
	return name
}

// AllBuiltin reports whether a component, and each that it holds, came with the registry.
func (r *Registry) AllBuiltin(component any) bool {
	return r.allBuiltin(reflect.ValueOf(&component).Elem(), 0)
}

func (r *Registry) allBuiltin(v reflect.Value, depth int) bool {
	all := depth < maxDepth
	switch kind := v.Kind(); {
	case !all:
	case kind == reflect.Interface && !v.IsNil():
		return r.builtin[v.Elem().Type()] && r.allBuiltin(v.Elem(), depth+1)
	case !isComposite(v.Type()):
	case kind == reflect.Pointer && !v.IsNil():
		return r.allBuiltin(v.Elem(), depth+1)
	case kind == reflect.Struct:
		for _, f := range reflection.Fields(v.Type()) {
			all = all && r.allBuiltin(v.FieldByIndex(f.Index), depth+1)
		}
	case kind == reflect.Slice:
		for i := 0; all && i < v.Len(); i++ {
			all = r.allBuiltin(v.Index(i), depth+1)
		}
	}
	return all
}
