package download

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"fmt"
	"net/http"
	"net/http/httptest"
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

// newRepository serves file as the named set. The target and any identifiers
// are the names of its columns that OpenML would mark as such.
func newRepository(t *testing.T, name, file, target string, identifiers ...string) *repository {
	t.Helper()
	e, _ := lookUp(name)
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
	mux.Handle(fmt.Sprint("/api/v1/json/data/", e.openML), serve(&repo.description))
	mux.Handle(fmt.Sprint("/api/v1/json/data/features/", e.openML), serve(&repo.features))
	mux.Handle("/moved", http.RedirectHandler(files.URL, http.StatusFound))
	if e.uci != nil {
		mux.Handle("/static/public/"+e.uci.path, serve(&repo.file))
	}
	api := httptest.NewServer(mux)
	t.Cleanup(api.Close)

	repo.description = reply(http.StatusOK,
		fmt.Sprintf(`{"data_set_description": {"url": "%s/moved", "md5_checksum": "%x"}}`, api.URL, md5.Sum([]byte(file))))
	const column = `{"name": %q, "is_target": "%t", "is_ignore": "false", "is_row_identifier": "%t"}`
	columns := fmt.Sprintf(column, target, true, false)
	for _, id := range identifiers {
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

// inventARFF returns a file in the shape of the named set. The label, Y, comes
// first, then the extra columns, then the features "V1:", "V2:" and so on,
// which hold 0.5 in odd rows and 0 in even ones.
func inventARFF(name string, sparse bool, extras ...string) string {
	e, _ := lookUp(name)
	labels := make([]string, max(e.classes, 2))
	for k := range labels {
		labels[k] = strconv.Itoa(k - 1)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "@relation %s\n@attribute Y {%s}\n", name, strings.Join(labels, ","))
	for _, extra := range extras {
		fmt.Fprintf(&b, "@attribute %s numeric\n", extra)
	}
	for j := range e.features {
		fmt.Fprintf(&b, "@attribute V%d: numeric\n", j+1)
	}
	b.WriteString("@data\n")
	for i := range e.rows {
		label, width := labels[i%len(labels)], len(extras)+e.features
		if !sparse {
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
