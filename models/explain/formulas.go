package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/layers"
)

// glossary explains the functions in some formulas that a reader cannot know.
func glossary(formulas ...string) (text string) {
	all := strings.Join(formulas, "\n")
	if strings.Contains(all, "rise(") || strings.Contains(all, "fall(") {
		text += " Here rise(x, a, b) is 0 below a, 1 from b up, and a straight line between; fall(x, a, b) is 1 up to a, 0 above b, and a straight line between."
	}
	if strings.Contains(all, "least(") || strings.Contains(all, "greatest(") {
		text += " Here least(y, a, b) and greatest(y, a, b) are the extremes of sum(w * y) / sum(w), with each w anywhere from its a to its b."
	}
	if strings.Contains(all, "matmul(") {
		text += " Here matmul(v, w) is the row v times the matrix w, which is listed row after row."
	}
	return text
}

var builtin = sync.OnceValue(layers.Builtin)

// A recipe describes a component to a reader.
type recipe struct {
	name     string
	formula  string   // empty if the component gives none
	settings []string // such as "k = 1"
}

func recipeOf(component any) recipe {
	r := recipe{name: fmt.Sprintf("%T", component)}
	if d, ok := component.(layers.Describer); ok {
		name, formula := d.Describe()
		// A type that embeds a built-in one inherits its description, but may compute something else.
		if owner, taken := builtin()[name]; !taken || reflect.TypeOf(owner) == reflect.TypeOf(component) {
			r.name, r.formula = plain(name), plain(formula)
		}
	}
	var settings map[string]json.RawMessage
	if text, err := json.Marshal(component); err != nil || json.Unmarshal(text, &settings) != nil {
		return r // only a custom one can have settings that are no object
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if value := settingText(settings[key]); value != "" {
			r.settings = append(r.settings, plain(key+" = "+value))
		}
	}
	return r
}

// settingText writes a plain value or a parameter. For a component within a component it returns nothing.
func settingText(encoded json.RawMessage) string {
	var value any
	_ = json.Unmarshal(encoded, &value) // it has just been encoded
	switch value := value.(type) {
	case nil:
		return ""
	case bool:
		return map[bool]string{false: "0", true: "1"}[value]
	case map[string]any:
		var p graph.Param
		if json.Unmarshal(encoded, &p) != nil || len(p.Data) == 0 {
			return ""
		}
		return preciseList(p.Data)
	case []any:
		if bytes.ContainsRune(encoded, '{') {
			return ""
		}
		return string(encoded)
	}
	return fmt.Sprint(value)
}

func preciseList(values []float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = precise(v)
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// text returns the formula, or says why there is none.
func (r recipe) text() string {
	if r.formula == "" {
		return "what the custom component " + r.name + " computes; see its code"
	}
	return r.formula
}

// withSettings returns the formula followed by the values of its settings.
func (r recipe) withSettings() string {
	text := r.text()
	for _, setting := range r.settings {
		text += ", where " + setting
	}
	return text
}
