package datasets

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"
)

// A coder turns cells into indices of levels: those of a schema, if there is one,
// and then the others in order of appearance.
type coder struct {
	levels []string
	index  map[string]int
	known  int // the schema's levels
	find   func(string) (int, bool)
	closed bool // other levels count as missing

	unseenRows int
	most       int      // other levels
	crowded    bool     // there are more than that
	overflow   []uint64 // hashes of the cells that found no room, to count them by
}

func newCoder(levels []string, closed bool, most int) *coder {
	c := &coder{levels: slices.Clone(levels), index: indexOf(levels), known: len(levels), closed: closed, most: most}
	if levels != nil {
		c.find = levelFinder(levels)
	}
	return c
}

var hashSeed = maphash.MakeSeed()

func (c *coder) code(cell string) float64 {
	k, ok := c.index[cell]
	if !ok && c.find != nil {
		k, ok = c.find(cell)
	}
	if !ok {
		if k = len(c.levels); k-c.known < c.most {
			c.levels = append(c.levels, strings.Clone(cell))
			c.index[c.levels[k]] = k
		} else if c.crowded = true; !c.closed {
			c.overflow = append(c.overflow, maphash.String(hashSeed, cell))
		}
	}
	if k >= c.known {
		if c.unseenRows++; c.closed {
			return math.NaN()
		}
	}
	return float64(k)
}

// distinct counts the different cells.
func (c *coder) distinct() int {
	slices.Sort(c.overflow)
	c.overflow = slices.Compact(c.overflow)
	return len(c.levels) + len(c.overflow)
}

// note tells of the levels that the schema lacks.
func (c *coder) note(column string) string {
	values := quoteSome(c.levels[c.known:])
	if c.crowded {
		values += " at least"
	}
	return unseenNote(column, c.unseenRows, values, !c.closed)
}
