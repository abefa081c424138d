package export

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// format returns the text of a system of AND rules. Octave wants the keys in this order.
func (s *system) format() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "[System]\nName='%s'\nType='sugeno'\nVersion=2.0\nNumInputs=%d\nNumOutputs=%d\nNumRules=%d\n",
		s.name, len(s.inputs), len(s.outputs), len(s.rules))
	fmt.Fprintf(&b, "AndMethod='%s'\nOrMethod='max'\nImpMethod='prod'\nAggMethod='sum'\nDefuzzMethod='%s'\n", s.and.value,
		map[bool]string{false: "wtaver", true: "wtsum"}[s.summed])
	side := func(title, prefix string, variables []variable) {
		for i, v := range variables {
			fmt.Fprintf(&b, "\n[%s%d]\nName='%s'\nRange=[%s]\nNumMFs=%d\n", title, i+1, v.name, list(v.lo, v.hi), len(v.functions))
			for k, f := range v.functions {
				fmt.Fprintf(&b, "MF%d='%s%[1]d':'%[3]s',[%s]\n", k+1, prefix, f.kind, list(f.params...))
			}
		}
	}
	side("Input", "set", s.inputs)
	side("Output", "rule", s.outputs)
	b.WriteString("\n[Rules]\n")
	for _, r := range s.rules {
		fmt.Fprintf(&b, "%s, %s (%s) : 1\n", list(r.when...), list(r.then...), list(r.weight))
	}
	return b.Bytes()
}

// list returns numbers with all the digits that they need to read back exactly.
func list(values ...float64) []byte {
	var text []byte
	for _, v := range values {
		text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ' ')
	}
	return bytes.TrimSpace(text)
}

// safeName replaces what might not survive in a .fis file: Octave loses a name
// with a space, and quotes and line ends would break the file.
func safeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, name)
}

// rename gives the variables distinct names that clean leaves alone, changing as
// few as it can. It returns a note on the changes, if there are any.
func (s *system) rename(clean func(string) string) (notes []string) {
	var pending []*variable
	taken := map[string]int{} // the last suffix that was tried
	for _, side := range [][]variable{s.inputs, s.outputs} {
		for i, v := range side {
			if v.name == "" || v.name != clean(v.name) || taken[v.name] > 0 {
				pending = append(pending, &side[i])
			} else {
				taken[v.name] = 1
			}
		}
	}
	var changes []string
	for _, v := range pending {
		old, stem := v.name, cmp.Or(clean(v.name), "unnamed")
		for v.name = stem; taken[v.name] > 0; {
			taken[stem]++
			v.name = fmt.Sprint(stem, "_", taken[stem])
		}
		taken[v.name], changes = 1, append(changes, fmt.Sprintf("%q to %q", old, v.name))
	}
	if changes == nil {
		return nil
	}
	if shown := 3; len(changes) > shown {
		changes = append(changes[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return []string{"names were changed, to be valid and distinct: " + strings.Join(changes, ", ")}
}
