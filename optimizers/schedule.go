package optimizers

import "math"

// A Schedule gives the learning rate of each step, counted from 0.
type Schedule func(step int) float64

// Constant keeps the rate.
func Constant(rate float64) Schedule { return func(int) float64 { return rate } }

// Linear falls in a straight line from rate to 0, which it reaches after the
// given number of steps.
func Linear(rate float64, steps int) Schedule {
	return func(step int) float64 { return rate * (1 - progress(step, steps)) }
}

// Cosine falls along half a cosine wave from rate to 0, which it reaches after
// the given number of steps.
func Cosine(rate float64, steps int) Schedule {
	return func(step int) float64 { return rate * (1 + math.Cos(math.Pi*progress(step, steps))) / 2 }
}

func progress(step, steps int) float64 { return min(1, float64(step)/float64(steps)) }
