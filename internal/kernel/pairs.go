package kernel

// Add sets dst = x + y.
func Add[T Float](dst, x, y []T) {
	if vectorised {
		addAVX2(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Mul sets dst = x * y.
func Mul[T Float](dst, x, y []T) {
	if vectorised {
		mulAVX2(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// AddProduct sets dst += x * y.
func AddProduct[T Float](dst, x, y []T) {
	if vectorised {
		addProductAVX2(dst, x, y)
		return
	}
	for i := range dst {
		dst[i] += x[i] * y[i]
	}
}
