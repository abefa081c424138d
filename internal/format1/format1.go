// Package format1 migrates the network of a model file of version 1, which was always
// a front, an antecedent and polynomials, with each array under a fixed key.
package format1

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/component"
)

// Network is the keys that later versions do not have.
type Network struct {
	Front           *component.Saved  `json:"front"`
	FrontParameters []component.Array `json:"front_parameters"`

	// There is one Membership, or Kinds gives each set's place in Memberships.
	Membership  *component.Saved  `json:"membership"`
	Memberships []component.Saved `json:"memberships"`
	Kinds       [][]*int          `json:"kinds"`
	Base        json.RawMessage   `json:"rule_base"`
	TNorm       component.Saved   `json:"t_norm"`
	Normaliser  component.Saved   `json:"normaliser"`
	WeightReLU  bool              `json:"weight_relu"`

	Order      int                        `json:"order"`
	SlopeReads json.RawMessage            `json:"slope_reads"`
	Parameters map[string]component.Array `json:"parameters"`
}

type object = map[string]any

// Migrate returns the network and its parameters as version 2 has them.
func (n *Network) Migrate() (saved component.Saved, arrays []component.Array, err error) {
	arrays = n.FrontParameters
	var front []int
	for i := range arrays {
		front = append(front, i)
	}
	var frontLayer any
	if n.Front != nil {
		frontLayer = object{"name": "front", "settings": object{"front": n.Front, "parameters": front}}
	}
	// take returns the index of an array, or nil if the file has none under that key.
	take := func(key string, role graph.Role) any {
		a, ok := n.Parameters[key]
		if !ok {
			return nil
		}
		delete(n.Parameters, key)
		a.Name, a.Role = key, role
		arrays = append(arrays, a)
		return len(arrays) - 1
	}
	kinds, err := n.kinds()
	if err != nil {
		return saved, nil, err
	}
	antecedent := object{
		"membership": n.Membership, "kinds": kinds, "t_norm": n.TNorm, "normaliser": n.Normaliser,
		"centre": take("centre", graph.Centre), "spread": take("spread", graph.Spread),
		"points": take("points", graph.Centre), "shape": take("shape", graph.Spread),
	}
	if n.Base != nil {
		antecedent["rule_base"] = n.Base
	}
	consequent := object{
		"order": n.Order, "reads": n.SlopeReads, "bias": take("bias", graph.Bias), "slope": take("slope", graph.Slope),
		"support": take("support", graph.State), "offset": take("offset", graph.Bias),
	}
	var transforms []object
	add := func(at, layer string, settings object) {
		transforms = append(transforms, object{"at": at, "layer": object{"name": layer, "settings": settings}})
	}
	for _, prefix := range []string{"term", "weight"} {
		if scale := take(prefix+"_scale", graph.Slope); scale != nil {
			add(prefix+"s", "layer-norm", object{"scale": scale, "offset": take(prefix+"_offset", graph.Bias)})
		}
	}
	if n.WeightReLU {
		add("weights", "relu", object{})
	}
	if len(n.Parameters) > 0 {
		return saved, nil, fmt.Errorf("the parameters %.200s do not suit the others", strings.Join(slices.Sorted(maps.Keys(n.Parameters)), ", "))
	}
	settings, err := json.Marshal(object{"front": frontLayer, "antecedent": antecedent, "consequent": consequent, "transforms": transforms})
	return component.Saved{Name: "tsk", Settings: settings}, arrays, err
}

// kinds returns each set's own membership, or nil if all have one.
func (n *Network) kinds() (table [][]*component.Saved, err error) {
	const mostKinds, mostBytes = 256, 1 << 10 // of one, which is repeated for each set
	switch {
	case n.Membership != nil && n.Memberships == nil && n.Kinds == nil:
		return nil, nil
	case n.Membership != nil || len(n.Kinds) == 0 || len(n.Memberships) > mostKinds:
		return nil, fmt.Errorf("it needs one membership, or up to %d and a table of kinds", mostKinds)
	}
	bytes, allowed := 0, 1<<26
	for _, places := range n.Kinds {
		row := make([]*component.Saved, len(places))
		for i, place := range places {
			switch {
			case place == nil:
				return nil, fmt.Errorf("a number is null")
			case *place < -1 || *place >= len(n.Memberships):
				return nil, fmt.Errorf("there is no membership %d", *place)
			case *place >= 0:
				row[i] = &n.Memberships[*place]
				bytes, allowed = bytes+len(row[i].Name)+len(row[i].Settings), allowed+mostBytes
			}
		}
		table = append(table, row)
	}
	if bytes > allowed {
		return nil, fmt.Errorf("its memberships have over %d bytes of settings for each set", mostBytes)
	}
	return table, nil
}
