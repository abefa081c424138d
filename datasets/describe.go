package datasets

import (
	"fmt"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/internal/prose"
)

// Describe says in one line what the table holds, and so what a reader inferred:
//
//	891 rows; classification of "survived" (2 classes); 6 features, 2 categorical ("sex", "port"); ignored "name"
func (t *Table) Describe() string {
	if t == nil {
		t = new(Table)
	}
	parts := []string{prose.Count(t.Rows(), "row"), t.describeTask(), t.describeFeatures()}
	if t.Weights != nil {
		parts = append(parts, "weighted")
	}
	if t.Groups != nil {
		parts = append(parts, prose.Count(len(indexOf(t.Groups)), "group"))
	}
	if len(t.Ignored) > 0 {
		parts = append(parts, "ignored "+quoteSome(t.Ignored))
	}
	return strings.Join(parts, "; ")
}

func (t *Table) describeTask() string {
	if len(t.Targets) == 0 {
		return "no target"
	}
	task := fmt.Sprintf("%s of %s", t.Task(), quoteSome(namesOf(fieldsOf(t.Targets))))
	switch n := len(t.Classes()); n {
	case 0:
		return task
	case 1:
		return task + " (1 class)"
	default:
		return fmt.Sprintf("%s (%d classes)", task, n)
	}
}

func (t *Table) describeFeatures() string {
	var categorical []string
	for _, c := range t.Features {
		if c.categorical() {
			categorical = append(categorical, c.Name)
		}
	}
	if categorical == nil {
		return prose.Count(len(t.Features), "numeric feature")
	}
	return fmt.Sprintf("%s, %d categorical (%s)", prose.Count(len(t.Features), "feature"), len(categorical), quoteSome(categorical))
}
