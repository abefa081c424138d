package loop

import "slices"

// A tiling tells how many copies of the body a pass through the loops takes along
// each axis; along the vector axis, a copy is a whole vector. The copies hide each
// other's latency, and share what they load.
type tiling []int

// chooseTiling unrolls up to two kept axes, by the factors that an estimate of the time favours.
func chooseTiling(k *Kernel, b *body, lanes, registers int) tiling {
	instructions, alive := b.size()
	perCopy := alive
	if k.Reduced > 0 {
		perCopy += len(k.Outputs)
	}
	most := max(1, min(24, (registers-3)/max(1, perCopy), max(4, 160/(instructions+len(k.Outputs)))))
	spilling := 2 // copies that are worth having even if they spill
	t := slices.Repeat(tiling{1}, len(k.Sizes))
	if instructions > 16 { // a long chain would otherwise wait for each of its results
		const copies = 6
		axis := k.Vector
		if k.Reduced > 0 { // copies along it share their totals
			axis = len(t) - 1
		}
		if k.units(axis, lanes) >= copies {
			t[axis] = copies
			return t
		}
		spilling, most = 4, max(most, 4)
	}
	if k.Reduced > 0 { // the totals never leave their registers, and an instruction has up to four operands
		most = min(most, (registers-4)/len(k.Outputs))
	}
	if k.Reduced == 0 { // the passes are independent, so the processor overlaps short ones by itself
		t[k.Vector] = min(most, 4, k.units(k.Vector, lanes))
		return t
	}
	m := costModel{k, lanes, float64(instructions + len(k.Outputs))}
	first, second, least := 0, 0, m.time(0, 1, 0, 1)
	factors := [2]int{1, 1}
	for i := max(0, k.kept()-3); i < k.kept(); i++ {
		for j := i; j < k.kept(); j++ {
			for p := 1; p <= min(most, k.units(i, lanes)); p++ {
				for q := 1; p*q <= most && q <= k.units(j, lanes) && (q == 1 || i < j); q++ {
					if p*q*perCopy+min(p, q)+2 > registers && p*q > spilling {
						continue
					}
					if time := m.time(i, p, j, q); time < least {
						first, second, factors, least = i, j, [2]int{p, q}, time
					}
				}
			}
		}
	}
	t[second], t[first] = factors[1], factors[0]
	return t
}

// units returns the length of an axis, or its number of vectors.
func (k *Kernel) units(axis, lanes int) int {
	if axis == k.Vector {
		return (k.Sizes[axis] + lanes - 1) / lanes
	}
	return k.Sizes[axis]
}

type costModel struct {
	*Kernel
	lanes        int
	instructions float64
}

// time returns the cycles for each copy of the body, with p of them along axis i and q along axis j.
func (m costModel) time(i, p, j, q int) float64 {
	rows, columns := m.units(i, m.lanes), m.units(j, m.lanes)
	total := 0.0
	for _, row := range [2][2]int{{p, rows / p}, {rows % p, 1}} {
		for _, column := range [2][2]int{{q, columns / q}, {columns % q, 1}} {
			if row[0] > 0 && column[0] > 0 {
				total += float64(row[1]*column[1]) * m.tileTime(i, row[0], j, column[0])
			}
		}
	}
	return total / float64(rows*columns)
}

func (m costModel) tileTime(i, p, j, q int) float64 {
	const latency = 4
	loads := 0.0
	for _, strides := range m.Inputs {
		count := 1.0
		if strides[m.Vector] != 0 {
			count = 2 // a vector may straddle cache lines, and more often comes from further away
		}
		if strides[i] != 0 {
			count *= float64(p)
		}
		if strides[j] != 0 {
			count *= float64(q)
		}
		loads += count
	}
	arithmetic := m.instructions * float64(p*q)
	return max(latency, arithmetic/2, loads/2) + (loads+float64(len(m.Inputs)))/8 + m.instructions/2
}
