package kernel

import "unsafe"

// Matrices are row-major and contiguous. Blocks of these sizes stay in cache.
const (
	blockDepth = 256
	blockRows  = 128

	vectorBytes     = 32
	productVectors  = 3 // the width of productPanel
	distanceVectors = 2 // and of distancePanel
)

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// AddMatMul adds x [m,k] times y [k,n] to dst [m,n].
func AddMatMul[T Float](dst, x, y []T, m, k, n int) { addMatMul(dst, x, y, m, k, n, k, 1) }

// AddTransMatMul adds the transpose of x [k,m] times y [k,n] to dst [m,n].
func AddTransMatMul[T Float](dst, x, y []T, m, k, n int) { addMatMul(dst, x, y, m, k, n, 1, m) }

// addMatMul finds element (i, p) of the left factor at x[i*xRow + p*xStep].
func addMatMul[T Float](dst, x, y []T, m, k, n, xRow, xStep int) {
	dst, x, y = dst[:m*n], x[:m*k], y[:k*n]
	if !vectorised {
		for i := range m {
			addCombination(dst[i*n:][:n], x[i*xRow:], y, k, xStep)
		}
		return
	}
	size := sizeOf[T]()
	width := productVectors * vectorBytes / size
	for p := 0; p < k; p += blockDepth {
		for i := 0; i < m; i += blockRows {
			for j := 0; j < n; j += width {
				productPanelAVX2(dst[i*n+j:], x[i*xRow+p*xStep:], y[p*n+j:],
					min(blockRows, m-i), min(blockDepth, k-p), min(width, n-j), n*size, xRow*size, xStep*size)
			}
		}
	}
}

// addCombination adds the k rows of y, each times x[p*xStep], to dst, four at a time.
func addCombination[T Float](dst, x, y []T, k, xStep int) {
	p, n := 0, len(dst)
	for ; p+4 <= k; p += 4 {
		a, b, c, d := x[p*xStep], x[(p+1)*xStep], x[(p+2)*xStep], x[(p+3)*xStep]
		ya, yb, yc, yd := y[p*n:][:n], y[(p+1)*n:][:n], y[(p+2)*n:][:n], y[(p+3)*n:][:n]
		for j := range dst {
			dst[j] += (a*ya[j] + b*yb[j]) + (c*yc[j] + d*yd[j])
		}
	}
	for ; p < k; p++ {
		AddScaled(dst, y[p*n:], x[p*xStep])
	}
}

// AddDistances adds Σ_p weight[p,j] (x[i,p] - centre[p,j])² to dst[i,j], for
// x [m,k], centre and weight [k,n], and dst [m,n]. It subtracts before it
// squares, so nothing cancels and a row on a centre gives exactly zero.
func AddDistances[T Float](dst, x, centre, weight []T, m, k, n int) {
	dst, x, centre, weight = dst[:m*n], x[:m*k], centre[:k*n], weight[:k*n]
	if !vectorised {
		for i := range m {
			row := dst[i*n:][:n]
			for p, v := range x[i*k:][:k] {
				c, w := centre[p*n:][:n], weight[p*n:][:n]
				for j := range row {
					row[j] += w[j] * ((v - c[j]) * (v - c[j]))
				}
			}
		}
		return
	}
	size := sizeOf[T]()
	width := distanceVectors * vectorBytes / size
	for i := 0; i < m; i += blockRows {
		for p := 0; p < k; p += blockDepth {
			for j := 0; j < n; j += width {
				distancePanelAVX2(dst[i*n+j:], x[i*k+p:], centre[p*n+j:], weight[p*n+j:],
					min(blockRows, m-i), min(blockDepth, k-p), min(width, n-j), n*size, k*size, size)
			}
		}
	}
}

// Transpose sets dst [n,m] to the transpose of x [m,n]. Their rows begin so many elements apart.
func Transpose[T Float](dst, x []T, m, n, dstRow, xRow int) {
	dst, x = dst[:(n-1)*dstRow+m], x[:(m-1)*xRow+n]
	size := sizeOf[T]()
	lanes := vectorBytes / size
	switch {
	case vectorised && m >= lanes && n >= lanes/2:
		const block = 128
		for i := 0; i < m; i += block {
			for j := 0; j < n; j += block {
				i, j := min(i, m-lanes), min(j, n-lanes/2) // a last, thin block overlaps the one before
				transposeAVX2(dst[j*dstRow+i:], x[i*xRow+j:], min(block, m-i), min(block, n-j), dstRow*size, xRow*size)
			}
		}
	case m < n:
		for i := range m {
			for j, v := range x[i*xRow:][:n] {
				dst[j*dstRow+i] = v
			}
		}
	default:
		for j := range n {
			column := dst[j*dstRow:][:m]
			for i := range column {
				column[i] = x[i*xRow+j]
			}
		}
	}
}
