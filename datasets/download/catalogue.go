package download

import (
	"fmt"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// An entry describes a known data set and where to get it, if anywhere.
type entry struct {
	name     string
	features int
	classes  int // 0 for regression
	openML   int // the id on OpenML, or 0
	// dropLeading is set if OpenML puts columns before the features that give
	// the class away or are not part of the benchmark: a row number in magic,
	// the speaker in vowel.
	dropLeading bool
	uci         *archive
}

// An archive is a zip file of the UCI Machine Learning Repository.
type archive struct {
	path    string
	members []string // files with no header, whose rows are joined in order
	names   []string // of the features
	target  string   // by position, as in x1
	// classSizes stands in for a checksum, since none is known to be published.
	classSizes []int
}

func catalogue() []entry {
	return []entry{
		{name: "abalone", features: 8, openML: 183},
		{name: "adult", features: 14, classes: 2, openML: 1590},
		{name: "airfoil", features: 5, openML: 44957},
		{name: "appendicitis", features: 7, classes: 2},
		{name: "balance", features: 4, classes: 3, openML: 11},
		{name: "biodeg", features: 41, classes: 2, openML: 1494},
		{name: "cleveland", features: 13, classes: 5, uci: cleveland()},
		{name: "cns", features: 7129, classes: 2},
		{name: "colon", features: 2000, classes: 2, openML: 1432},
		{name: "colon_raw", features: 2000, classes: 2},
		{name: "concrete", features: 8, openML: 44959},
		{name: "diabetes", features: 10},
		{name: "glass", features: 9, classes: 6, openML: 41},
		{name: "heart", features: 13, classes: 2, openML: 53},
		{name: "ionosphere", features: 34, classes: 2, openML: 59},
		{name: "iris", features: 4, classes: 3},
		{name: "leukemia", features: 7129, classes: 2, openML: 1104},
		{name: "magic", features: 10, classes: 2, openML: 1120, dropLeading: true},
		{name: "orl", features: 1024, classes: 40},
		{name: "page_blocks", features: 10, classes: 5, openML: 30},
		{name: "phoneme", features: 5, classes: 2, openML: 1489},
		{name: "pima", features: 8, classes: 2, openML: 37},
		{name: "power_plant", features: 4},
		{name: "satellite", features: 36, classes: 6, openML: 182},
		{name: "seeds", features: 7, classes: 3, openML: 1500},
		{name: "segment", features: 19, classes: 7, openML: 36},
		{name: "sonar", features: 60, classes: 2, openML: 40},
		{name: "spectfheart", features: 44, classes: 2, uci: spectfheart()},
		{name: "srbct", features: 2308, classes: 4},
		{name: "texture", features: 40, classes: 11},
		{name: "titanic", features: 3, classes: 2},
		{name: "vehicle", features: 18, classes: 4, openML: 54},
		{name: "vote", features: 16, classes: 2, openML: 56},
		{name: "vowel", features: 10, classes: 11, openML: 307, dropLeading: true},
		{name: "warpar10p", features: 2400, classes: 10},
		{name: "warppie10p", features: 2420, classes: 10},
		{name: "wdbc", features: 30, classes: 2},
		{name: "wilt", features: 5, classes: 2, openML: 40983},
		{name: "wine", features: 13, classes: 3},
		{name: "wireless", features: 7, classes: 4, uci: wireless()},
		{name: "wisconsin", features: 9, classes: 2, openML: 15},
		{name: "yeast", features: 8, classes: 10, openML: 181},
	}
}

func cleveland() *archive {
	return &archive{
		path:    "45/heart+disease.zip",
		members: []string{"processed.cleveland.data"},
		names: []string{
			"age", "sex", "cp", "trestbps", "chol", "fbs", "restecg", "thalach", "exang", "oldpeak", "slope", "ca", "thal",
		},
		target:     "x14",
		classSizes: []int{164, 55, 36, 35, 13},
	}
}

func spectfheart() *archive {
	a := &archive{
		path:       "96/spectf+heart.zip",
		members:    []string{"SPECTF.train", "SPECTF.test"},
		target:     "x1",
		classSizes: []int{55, 212},
	}
	for i := 1; i <= 22; i++ {
		region := "F" + strconv.Itoa(i)
		a.names = append(a.names, region+"R", region+"S") // at rest and under stress
	}
	return a
}

func wireless() *archive {
	return &archive{
		path:       "422/wireless+indoor+localization.zip",
		members:    []string{"wifi_localization.txt"},
		names:      []string{"wifi1", "wifi2", "wifi3", "wifi4", "wifi5", "wifi6", "wifi7"},
		target:     "x8",
		classSizes: []int{500, 500, 500, 500},
	}
}

// Names returns the names of the known data sets in alphabetical order. Some
// have no confirmed source, and load only from the data folder.
func Names() []string {
	var names []string
	for _, e := range catalogue() {
		names = append(names, e.name)
	}
	return names
}

func lookUp(name string) (entry, bool) {
	for _, e := range catalogue() {
		if e.name == name {
			return e, true
		}
	}
	return entry{}, false
}

func (e entry) task() datasets.Task {
	if e.classes == 0 {
		return datasets.Regression
	}
	return datasets.Classification
}

// targetName returns what the target is called in the data folder.
func (e entry) targetName() string {
	if e.classes == 0 {
		return "target"
	}
	return "class"
}

// checkShape guards what no checksum covers: that the id means this set, and that
// the right columns were taken. Rows are not counted, as copies of a set differ.
func (e entry) checkShape(t *datasets.Table) error {
	if len(t.Features) != e.features || len(t.Classes()) != e.classes {
		return fmt.Errorf("the download has %d features and %d classes, but should have %d and %d",
			len(t.Features), len(t.Classes()), e.features, e.classes)
	}
	return nil
}
