package short

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/internal/prep"
)

// Guarantees words the directions that a finished model keeps to, and warns of those columns that it does not read.
func Guarantees(e *prep.Encoder, increasing, decreasing []string, positive string) (guarantees, notes []string) {
	subject := "the prediction"
	if class, err := e.Positive(positive); err == nil {
		subject = "the probability of " + e.Classes()[class]
	}
	for i, name := range slices.Concat(increasing, decreasing) {
		never := map[bool]string{true: "falls", false: "rises"}[i < len(increasing)]
		guarantees = append(guarantees, fmt.Sprintf("%s never %s as %s rises", subject, never, name))
		if !slices.Contains(prep.NamesOf(e.Schema.Features), name) {
			notes = append(notes, fmt.Sprintf("no rule reads %q; it tells little, or its effect goes against the direction asked for", name))
		}
	}
	return guarantees, notes
}
