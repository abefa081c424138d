package main

import (
	"math"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/graph"
)

// A scene gives the sizes of a check, and how far out its inputs lie.
type scene struct {
	name                           string
	rows, features, rules, classes int
	reach                          float64
}

var scenes = []scene{
	{"ordinary", 6, 5, 3, 4, 1},
	{"one row", 1, 3, 2, 2, 1},
	{"one feature", 4, 1, 3, 2, 1},
	{"one rule", 4, 3, 1, 3, 1},
	{"far out", 3, 4, 2, 3, 30},
	{"wide", 2, 300, 2, 2, 1},
}

// A stage is a scene on a graph, with its source of random arrays.
type stage struct {
	scene
	*graph.Graph
	rng *rand.Rand
}

func (s scene) on(g *graph.Graph) *stage { return &stage{s, g, rand.New(rand.NewPCG(0, 0))} }

// fill gives parameters, which may be nil, normal values of some size.
func (s *stage) fill(size float64, params ...*graph.Param) {
	for _, p := range params {
		for i := 0; p != nil && i < len(p.Data); i++ {
			p.Data[i] = size * s.rng.NormFloat64()
		}
	}
}

// normal returns a leaf of ordinary size whose gradient is checked.
func (s *stage) normal(shape ...int) graph.Expr { return s.leaf(1, shape) }

// far is normal, for an input as far out as the scene says.
func (s *stage) far(shape ...int) graph.Expr { return s.leaf(s.reach, shape) }

func (s *stage) leaf(size float64, shape []int) graph.Expr {
	p := graph.NewParam("input", "input", shape...)
	s.fill(size, p)
	return s.Param(p)
}

// positive returns a parameter with values from 0.5 upwards.
func (s *stage) positive(size float64, shape ...int) *graph.Param {
	p := graph.NewParam("positive", graph.Spread, shape...)
	for i := range p.Data {
		p.Data[i] = 0.5 + size*math.Abs(s.rng.NormFloat64())
	}
	return p
}

// x returns inputs [N,D], and logits returns [N,C].
func (s *stage) x() graph.Expr      { return s.far(s.rows, s.features) }
func (s *stage) logits() graph.Expr { return s.far(s.rows, s.classes) }

// target returns constant one-hot rows [N,C].
func (s *stage) target() graph.Expr {
	data := make([]float64, s.rows*s.classes)
	for i := range s.rows {
		data[i*s.classes+s.rng.IntN(s.classes)] = 1
	}
	return s.Input(data, s.rows, s.classes)
}
