package mars

import (
	"os"
	"strconv"
	"strings"
)

var tuned = func() map[string]float64 {
	m := map[string]float64{}
	for _, p := range strings.Fields(os.Getenv("TUNE")) {
		k, v, _ := strings.Cut(p, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()

func Tune(name string, v float64) float64 {
	if t, ok := tuned[name]; ok {
		return t
	}
	return v
}
