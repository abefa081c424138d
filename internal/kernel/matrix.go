package kernel

import "unsafe"

// Matrices are row-major and contiguous. Blocks of these sizes stay in cache.
const (
	blockDepth = 256
	blockRows  = 128

	vectorBytes    = 32
	productVectors = 3 // the width of productPanel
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
			for p := range k {
				AddScaled(dst[i*n:][:n], y[p*n:][:n], x[i*xRow+p*xStep])
			}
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
	width := vectorBytes / size
	for p := 0; p < k; p += blockDepth {
		for j := 0; j < n; j += width {
			distancePanelAVX2(dst[j:], x[p:], centre[p*n+j:], weight[p*n+j:],
				m, min(blockDepth, k-p), min(width, n-j), n*size, k*size, size)
		}
	}
}

// AddDistanceMoments adds Σ_i weight[i,j] (x[i,p] - centre[p,j]) to m1[p,j], and
// the same with the square of the difference to m2[p,j], for x [m,k],
// weight [m,n], and centre, m1 and m2 [k,n].
func AddDistanceMoments[T Float](m1, m2, x, centre, weight []T, m, k, n int) {
	m1, m2, x, centre, weight = m1[:k*n], m2[:k*n], x[:m*k], centre[:k*n], weight[:m*n]
	if !vectorised {
		for i := range m {
			row := weight[i*n:][:n]
			for p, v := range x[i*k:][:k] {
				c, first, second := centre[p*n:][:n], m1[p*n:][:n], m2[p*n:][:n]
				for j, w := range row {
					term := w * (v - c[j])
					first[j] += term
					second[j] += term * (v - c[j])
				}
			}
		}
		return
	}
	size := sizeOf[T]()
	width := vectorBytes / size
	for i := 0; i < m; i += blockRows {
		for p := 0; p < k; p += blockDepth {
			for j := 0; j < n; j += width {
				at := p*n + j
				momentPanelAVX2(m1[at:], m2[at:], x[i*k+p:], centre[at:], weight[i*n+j:],
					min(blockDepth, k-p), min(blockRows, m-i), min(width, n-j), n*size, size, k*size)
			}
		}
	}
}

// Transpose sets dst [n,m] to the transpose of x [m,n].
func Transpose[T Float](dst, x []T, m, n int) {
	const block = 64
	for i0 := 0; i0 < m; i0 += block {
		for j0 := 0; j0 < n; j0 += block {
			rows, cols := min(block, m-i0), min(block, n-j0)
			if cols >= rows {
				for i := i0; i < i0+rows; i++ {
					for j, v := range x[i*n+j0:][:cols] {
						dst[(j0+j)*m+i] = v
					}
				}
				continue
			}
			for j := j0; j < j0+cols; j++ {
				column := dst[j*m+i0:][:rows]
				for i := range column {
					column[i] = x[(i0+i)*n+j]
				}
			}
		}
	}
}
