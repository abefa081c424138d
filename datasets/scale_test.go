package datasets_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// randomCSV returns normal features with so many decimals, and a quoted class.
func randomCSV(rows, features, decimals int) []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for j := range features {
		text = fmt.Appendf(text, "f%d,", j)
	}
	text = append(text, "class\n"...)
	for i := range rows {
		for range features {
			text = append(strconv.AppendFloat(text, 10*rng.NormFloat64(), 'f', decimals, 64), ',')
		}
		text = fmt.Appendf(text, "\"c%d\"\r\n", i%3)
	}
	return text
}

func allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestATableKeepsOnlyItsValues(t *testing.T) {
	const rows, features = 5000, 50
	text := randomCSV(rows, features, -1)
	live := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	before := live()
	table, err := datasets.Read(bytes.NewReader(text))
	require.NoError(t, err)
	assert.Less(t, live()-before, 8*rows*features*5/4)
	runtime.KeepAlive(table)
	runtime.KeepAlive(text)
}

func TestTooManyCellsAreRefusedBeforeAllocating(t *testing.T) {
	header := "@relation r\n" + strings.Repeat("@attribute x real\n", 2000) + "@data\n"
	text := header + strings.Repeat("{}\n", 60_000)
	assert.Less(t, allocated(func() {
		_, err := datasets.Read(strings.NewReader(text))
		require.ErrorContains(t, err, "--limit cells=N")
	}), 10<<20)
}

func TestAStreamIsRefusedAsSoonAsItIsTooLong(t *testing.T) {
	limits := datasets.DefaultLimits()
	limits.Cells = 100
	_, err := datasets.Read(endless("1,a\n"), datasets.WithLimits(limits))
	assert.ErrorContains(t, err, "--limit cells=N")
}

func TestALongStreamLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	padding := strings.Repeat("\n", 17<<20)
	table, err := datasets.Read(io.MultiReader(strings.NewReader("x,y\n1,a" + padding + "2,b")))
	require.NoError(t, err)
	assert.Equal(t, "x[1 2] -> y{a,b}[0 1]", show(table))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestCancellationStopsARead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reports := 0
	_, err := datasets.Read(strings.NewReader("x,y\n"+strings.Repeat("1,a\n", 200_000)),
		datasets.WithContext(ctx), datasets.WithProgress(func(done, total int) {
			assert.Less(t, done, total)
			reports++
			cancel()
		}))
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, reports)
}

// The first thousand rows settle the layout, but not what the columns hold.
func TestLateRowsCount(t *testing.T) {
	early := func(row string) string { return strings.Repeat(row+"\n", 1500) }
	last := func(c datasets.Column) float64 { return c.Values[len(c.Values)-1] }

	table := read(t, "x;y\n"+early("1.234;a")+"0,5;b")
	assert.Equal(t, []float64{1234, 0.5}, table.Features[0].Values[1499:])

	table = read(t, ",x,y\n"+early(",1,a")+"7,2,b")
	assert.Equal(t, 7.0, last(table.Features[0]))

	table = read(t, "x,y\n"+early("1,a")+early("p,b")+"q,b")
	assert.Equal(t, []string{"1", "p", "q"}, table.Features[0].Levels)
}

func TestNamesMayOutnumberTheLimitOnCategories(t *testing.T) {
	text := "who,x,y\n"
	for i := range 1200 {
		text += fmt.Sprintf("p%d,0.5,a\n", i)
	}
	assert.Equal(t, []string{"who"}, read(t, text).Ignored)
	assert.Equal(t, []string{"who"}, read(t, text+"p3,1,a\np1100,1,a").Ignored)
	_, err := datasets.Read(strings.NewReader(strings.Repeat(text, 3)))
	assert.ErrorContains(t, err, "--limit categories=N")
}

func BenchmarkRead(b *testing.B) {
	for name, shape := range map[string][3]int{"tall": {100_000, 50, 6}, "exact": {100_000, 50, -1}, "wide": {50, 100_000, 6}} {
		b.Run(name, func(b *testing.B) {
			text := randomCSV(shape[0], shape[1], shape[2])
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := datasets.Read(bytes.NewReader(text))
				require.NoError(b, err)
			}
		})
	}
}
