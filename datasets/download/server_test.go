package download

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A repository imitates OpenML and UCI on two local servers, the first of which
// redirects to the second for files. Tests may replace its replies before the
// first request.
type repository struct {
	source                      *Source
	description, features, file http.HandlerFunc
	requests                    atomic.Int32
	log                         []string
}

// An openMLSet is the shape of OpenML's copy of a set. These are written down
// apart from the catalogue, so that they can contradict it.
type openMLSet struct {
	id, rows, features int
	labels             int // in use; 0 for a numeric target
	sparse             bool
	// These columns come before the features. OpenML marks only the identifiers.
	identifiers, unmarked []string
}

var openMLSets = map[string]openMLSet{
	"abalone":     {id: 183, rows: 4177, features: 8, labels: 28},
	"adult":       {id: 1590, rows: 48842, features: 14, labels: 2},
	"airfoil":     {id: 44957, rows: 1503, features: 5},
	"balance":     {id: 11, rows: 625, features: 4, labels: 3},
	"biodeg":      {id: 1494, rows: 1055, features: 41, labels: 2},
	"colon":       {id: 1432, rows: 62, features: 2000, labels: 2, sparse: true},
	"concrete":    {id: 44959, rows: 1030, features: 8},
	"glass":       {id: 41, rows: 214, features: 9, labels: 6},
	"heart":       {id: 53, rows: 270, features: 13, labels: 2},
	"ionosphere":  {id: 59, rows: 351, features: 34, labels: 2},
	"leukemia":    {id: 1104, rows: 72, features: 7129, labels: 2},
	"magic":       {id: 1120, rows: 19020, features: 10, labels: 2, identifiers: []string{"ID"}},
	"page_blocks": {id: 30, rows: 5473, features: 10, labels: 5},
	"phoneme":     {id: 1489, rows: 5404, features: 5, labels: 2},
	"pima":        {id: 37, rows: 768, features: 8, labels: 2},
	"satellite":   {id: 182, rows: 6430, features: 36, labels: 6},
	"seeds":       {id: 1500, rows: 210, features: 7, labels: 3},
	"segment":     {id: 36, rows: 2310, features: 19, labels: 7},
	"sonar":       {id: 40, rows: 208, features: 60, labels: 2},
	"vehicle":     {id: 54, rows: 846, features: 18, labels: 4},
	"vote":        {id: 56, rows: 435, features: 16, labels: 2},
	"vowel":       {id: 307, rows: 990, features: 10, labels: 11, unmarked: []string{"Speaker", "Sex"}},
	"wilt":        {id: 40983, rows: 4839, features: 5, labels: 2},
	"wisconsin":   {id: 15, rows: 699, features: 9, labels: 2},
	"yeast":       {id: 181, rows: 1484, features: 8, labels: 10},
}

// newRepository serves a set under its id.
func newRepository(t *testing.T, set openMLSet) *repository {
	t.Helper()
	file := set.arff()
	repo := &repository{file: reply(http.StatusOK, file)}
	serve := func(h *http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			repo.requests.Add(1)
			(*h)(w, r)
		}
	}
	files := httptest.NewServer(serve(&repo.file))
	t.Cleanup(files.Close)
	mux := http.NewServeMux()
	mux.Handle(fmt.Sprint("/api/v1/json/data/", set.id), serve(&repo.description))
	mux.Handle(fmt.Sprint("/api/v1/json/data/features/", set.id), serve(&repo.features))
	mux.Handle("/moved", http.RedirectHandler(files.URL, http.StatusFound))
	mux.Handle("/static/public/", serve(&repo.file))
	api := httptest.NewServer(mux)
	t.Cleanup(api.Close)

	repo.description = reply(http.StatusOK,
		fmt.Sprintf(`{"data_set_description": {"url": "%s/moved", "md5_checksum": "%x"}}`, api.URL, md5.Sum([]byte(file))))
	const column = `{"name": %q, "is_target": "%t", "is_ignore": "false", "is_row_identifier": "%t"}`
	columns := fmt.Sprintf(column, "Y", true, false)
	for _, id := range set.identifiers {
		columns += "," + fmt.Sprintf(column, id, false, true)
	}
	repo.features = reply(http.StatusOK, `{"data_features": {"feature": [`+columns+`]}}`)
	repo.source = &Source{
		Dir: t.TempDir(), Client: api.Client(), OpenML: api.URL, UCI: api.URL,
		Log: func(line string) { repo.log = append(repo.log, line) },
	}
	return repo
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func openMLError(code string) http.HandlerFunc {
	return reply(http.StatusPreconditionFailed, `{"error": {"code": "`+code+`", "message": "Not now"}}`)
}

// cutBody ends a reply before its stated length.
func cutBody(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", "1000")
	reply(http.StatusOK, "@relation")(w, r)
}

// arff returns a file in the shape of the set. The target, Y, comes first, then
// the extra columns, then the features "V1:", "V2:" and so on, which hold 0.5 in
// odd rows and 0 in even ones. As in glass, one declared label has no row.
func (s openMLSet) arff() string {
	labels, kind := []string{"1.5", "2.25", "7"}, "numeric"
	if s.labels > 0 {
		labels = make([]string, s.labels)
		for k := range labels {
			labels[k] = strconv.Itoa(k - 1)
		}
		kind = "{" + strings.Join(labels, ",") + ",99}"
	}
	extras := slices.Concat(s.identifiers, s.unmarked)
	var b strings.Builder
	fmt.Fprintf(&b, "@relation invented\n@attribute Y %s\n", kind)
	for _, extra := range extras {
		fmt.Fprintf(&b, "@attribute %s numeric\n", extra)
	}
	for j := range s.features {
		fmt.Fprintf(&b, "@attribute V%d: numeric\n", j+1)
	}
	b.WriteString("@data\n")
	for i := range s.rows {
		label, width := labels[i%len(labels)], len(extras)+s.features
		if !s.sparse {
			fmt.Fprintf(&b, "%s%s\n", label, strings.Repeat([]string{",0", ",0.5"}[i%2], width))
			continue
		}
		b.WriteString("{0 " + label)
		for j := range width * (i % 2) {
			fmt.Fprintf(&b, ", %d 0.5", j+1)
		}
		b.WriteString("}\n")
	}
	return b.String()
}

// inventZip returns an archive whose members share rows made from the format,
// which takes a class number, in classes of the given sizes.
func inventZip(t *testing.T, members []string, format string, sizes []int) string {
	t.Helper()
	texts := make([]string, len(members))
	for k, size := range sizes {
		texts[k%len(members)] += strings.Repeat(fmt.Sprintf(format, k), size)
	}
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for i, name := range members {
		f, err := w.Create(name)
		require.NoError(t, err)
		_, err = f.Write([]byte(texts[i]))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.String()
}
