package download

import (
	"fmt"
	"strconv"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// An entry describes a known data set and where to get it, if anywhere.
type entry struct {
	name           string
	rows, features int
	classes        int // 0 for regression
	openML         int // the id on OpenML, or 0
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
		{name: "abalone", rows: 4177, features: 8, openML: 183},
		{name: "adult", rows: 48842, features: 14, classes: 2, openML: 1590},
		{name: "airfoil", rows: 1503, features: 5, openML: 44957},
		{name: "appendicitis", rows: 106, features: 7, classes: 2},
		{name: "balance", rows: 625, features: 4, classes: 3, openML: 11},
		{name: "biodeg", rows: 1055, features: 41, classes: 2, openML: 1494},
		{name: "cleveland", rows: 303, features: 13, classes: 5, uci: cleveland()},
		{name: "cns", rows: 60, features: 7129, classes: 2},
		{name: "colon", rows: 62, features: 2000, classes: 2, openML: 1432},
		{name: "colon_raw", rows: 62, features: 2000, classes: 2},
		{name: "concrete", rows: 1030, features: 8, openML: 44959},
		{name: "diabetes", rows: 442, features: 10},
		{name: "glass", rows: 214, features: 9, classes: 6, openML: 41},
		{name: "heart", rows: 270, features: 13, classes: 2, openML: 53},
		{name: "ionosphere", rows: 351, features: 34, classes: 2, openML: 59},
		{name: "iris", rows: 150, features: 4, classes: 3},
		{name: "leukemia", rows: 72, features: 7129, classes: 2, openML: 1104},
		{name: "magic", rows: 19020, features: 10, classes: 2, openML: 1120, dropLeading: true},
		{name: "orl", rows: 400, features: 1024, classes: 40},
		{name: "page_blocks", rows: 5473, features: 10, classes: 5, openML: 30},
		{name: "phoneme", rows: 5404, features: 5, classes: 2, openML: 1489},
		{name: "pima", rows: 768, features: 8, classes: 2, openML: 37},
		{name: "power_plant", rows: 9568, features: 4},
		{name: "satellite", rows: 6435, features: 36, classes: 6, openML: 182},
		{name: "seeds", rows: 210, features: 7, classes: 3, openML: 1500},
		{name: "segment", rows: 2310, features: 19, classes: 7, openML: 36},
		{name: "sonar", rows: 208, features: 60, classes: 2, openML: 40},
		{name: "spectfheart", rows: 267, features: 44, classes: 2, uci: spectfheart()},
		{name: "srbct", rows: 83, features: 2308, classes: 4},
		{name: "texture", rows: 5500, features: 40, classes: 11},
		{name: "titanic", rows: 2201, features: 3, classes: 2},
		{name: "vehicle", rows: 846, features: 18, classes: 4, openML: 54},
		{name: "vote", rows: 435, features: 16, classes: 2, openML: 56},
		{name: "vowel", rows: 990, features: 10, classes: 11, openML: 307, dropLeading: true},
		{name: "warpar10p", rows: 130, features: 2400, classes: 10},
		{name: "warppie10p", rows: 210, features: 2420, classes: 10},
		{name: "wdbc", rows: 569, features: 30, classes: 2},
		{name: "wilt", rows: 4839, features: 5, classes: 2, openML: 40983},
		{name: "wine", rows: 178, features: 13, classes: 3},
		{name: "wireless", rows: 2000, features: 7, classes: 4, uci: wireless()},
		{name: "wisconsin", rows: 699, features: 9, classes: 2, openML: 15},
		{name: "yeast", rows: 1484, features: 8, classes: 10, openML: 181},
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

// checkShape guards against an id that has come to mean other data.
func (e entry) checkShape(t *datasets.Table) error {
	if t.Rows() != e.rows || len(t.Features) != e.features || len(t.Classes()) != e.classes {
		return fmt.Errorf("the download has %d rows, %d features and %d classes, but should have %d, %d and %d",
			t.Rows(), len(t.Features), len(t.Classes()), e.rows, e.features, e.classes)
	}
	return nil
}
