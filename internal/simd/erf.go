package simd

import "math"

// erfExponent approximates ln(erfc(-a)) / a - 1 for a in [-6, 0], or [-4, 0] in float32.
// Beyond that, erf rounds to ±1.
var erfExponent = polynomial{
	double: []float64{
		0.1283791670955125, -0.6366197723676106, 0.10277260330009397, 0.019128446963620663,
		-0.00020919522506630402, -0.001696210498610988, -0.00059014668567328, -2.595483874733026e-05,
		6.429079321318915e-05, 2.9324790277109905e-05, 2.797400161194728e-06, -3.56321745430284e-06,
		-2.428695627044657e-06, -8.530613417276059e-07, -1.7378642504103724e-07, -8.257062341818373e-09,
		7.815758552160588e-09, 3.1606314135876068e-09, 6.823735257366435e-10, 9.564102293839695e-11,
		8.734586588094242e-12, 4.761935257119772e-13, 1.181710875667659e-14,
	},
	single: []float64{
		0.12837921, -0.63661635, 0.10281569, 0.01932603, 0.00021262355,
		-0.0012461678, -0.00037881586, -4.0379728e-05,
	},
}

// Erf returns the error function: 1 - e^v with v = ln erfc |x|, and the sign of x.
func (b *Block) Erf(x Value) Value {
	a := b.Do(Max, b.Number(byPrecision(b, -6.0, -4)), b.Do(Or, x, b.Number(math.Copysign(0, -1))))
	exponent, _, r := b.reduceByLn2(b.Do(MulAdd, b.horner(erfExponent, a), a, a), b.exponentBias())
	q, s := b.expm1OfReduced(expTail, r), b.powerOfTwo(exponent)
	return b.Do(Or, b.Do(NegMulAdd, s, q, b.Do(Sub, b.Number(1), s)), b.signOf(x))
}
