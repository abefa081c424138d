package models

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/fuzzygrad/fuzzygrad/internal/component"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
)

// registry holds the names under which components are saved.
var registry = component.NewRegistry(layers.Builtin(), losses.Builtin(), map[string]any{"dense": DenseFront{}, "front": &FrontLayer{}})

// Register gives a type of your own a name in model files: a module, a membership, a
// head, or whatever else a network holds in an interface. Pass a pointer if that is what the
// network holds. A program must register it before it saves or loads such a model. Only its exported
// fields are saved. To stay clear of future built-in names, put a dot or a slash in yours.
func Register(name string, component any) error {
	if name == "" || component == nil {
		return errors.New("models: Register needs a name and a component")
	}
	if t := reflect.TypeOf(component); t.NumMethod() == 0 {
		return fmt.Errorf("models: a %v has no methods, so it is no component; pass a pointer if they take one", t)
	}
	return errs.Wrap(registry.Add(name, component), "models")
}
