// Package kernel holds the loops that the compiler of graphs cannot make: those that
// transpose, convert or pack bits, and those of code that has no graph and no fixed
// lengths (the optimizers, clustering, ridge regression and the wide soft minimum).
//
// Each has a plain Go form, which defines it, and a generated AVX2/FMA form
// that is used on processors that have both, unless the purego tag is set.
// Within one form, an element's result does not depend on its position.
//
// The first slice sets the length. It may be one of the inputs, but must not
// overlap them otherwise.
package kernel

import "math"

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// Float is the set of element types.
type Float interface{ float32 | float64 }

// AddScaled sets dst += scale * x.
func AddScaled[T Float](dst, x []T, scale T) {
	if vectorised {
		addScaledAVX2(dst, x, scale)
		return
	}
	for i := range dst {
		dst[i] += scale * x[i]
	}
}

// ShiftScale sets dst = (x + shift) * scale.
func ShiftScale[T Float](dst, x []T, shift, scale T) {
	if vectorised {
		shiftScaleAVX2(dst, x, shift, scale)
		return
	}
	for i := range dst {
		dst[i] = (x[i] + shift) * scale
	}
}

// Convert copies src to dst, changing the precision.
func Convert[T, U Float](dst []T, src []U) {
	src = src[:len(dst)]
	if same, ok := any(src).([]T); ok {
		copy(dst, same)
		return
	}
	done := 0
	if vectorised {
		convertAVX2(dst, src)
		done = len(dst) &^ 3
	}
	for i := done; i < len(dst); i++ {
		dst[i] = T(src[i])
	}
}

// Scratch returns *buffer, which it makes on first use. An op holds a kernel
// for each precision, and only the one that runs should take memory.
func Scratch[T any](buffer *[]T, size int) []T {
	if *buffer == nil {
		*buffer = make([]T, size)
	}
	return *buffer
}

// AdamStep holds the coefficients of one step of Adam:
//
//	m = Beta1 m + (1-Beta1) grad
//	v = Beta2 v + (1-Beta2) grad²
//	w = Keep w - Rate m / (Unbias √v + Epsilon)
type AdamStep struct{ Beta1, Beta2, Unbias, Epsilon, Rate, Keep float64 }

// Adam applies one step to the weights w and their moments m and v.
func Adam[T Float](w, m, v, grad []T, s AdamStep) {
	beta1, rest1, beta2, rest2 := T(s.Beta1), T(1-s.Beta1), T(s.Beta2), T(1-s.Beta2)
	unbias, epsilon, rate, keep := T(s.Unbias), T(s.Epsilon), T(s.Rate), T(s.Keep)
	if vectorised {
		adamAVX2(w, m, v, grad, beta1, rest1, beta2, rest2, unbias, epsilon, rate, keep)
		return
	}
	for i := range w {
		m[i] = beta1*m[i] + rest1*grad[i]
		v[i] = beta2*v[i] + rest2*(grad[i]*grad[i])
		w[i] = keep*w[i] - rate*(m[i]/(unbias*T(math.Sqrt(float64(v[i])))+epsilon))
	}
}
