package download

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func glassRepository(t *testing.T) *repository {
	t.Helper()
	return newRepository(t, "glass", inventARFF("glass", false), "Y")
}

func assertEmptyDir(t *testing.T, dir string) {
	t.Helper()
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestOpenML(t *testing.T) {
	for name, c := range map[string]struct {
		sparse              bool
		extras, identifiers []string
	}{
		"glass":   {},
		"colon":   {sparse: true},
		"vowel":   {extras: []string{"Speaker", "Sex"}},
		"vehicle": {extras: []string{"ID"}, identifiers: []string{"ID"}},
		"abalone": {},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepository(t, name, inventARFF(name, c.sparse, c.extras...), "Y", c.identifiers...)
			repo.source.Dir = filepath.Join(repo.source.Dir, "not", "yet")
			table, err := repo.source.Load(t.Context(), name)
			require.NoError(t, err)
			e, _ := lookUp(name)
			require.NoError(t, e.checkShape(table))
			assert.Equal(t, e.task(), table.Task())
			assert.Equal(t, e.targetName(), table.Targets[0].Name)
			assert.Equal(t, "V1", table.Features[0].Name)
			assert.Equal(t, []float64{0, 0.5, 0}, table.Features[0].Values[:3])
			assert.FileExists(t, filepath.Join(repo.source.Dir, name+".csv.gz"))

			again, err := repo.source.Load(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, table, again)
			assert.EqualValues(t, 3, repo.requests.Load(), "the second load must use the folder")
			require.Len(t, repo.log, 1)
			assert.Contains(t, repo.log[0], "downloading "+name)
		})
	}
}

func TestUCI(t *testing.T) {
	for name, format := range map[string]string{
		"cleveland":   strings.Repeat("1.0,", 12) + "3.0,%d\n",
		"spectfheart": "%d" + strings.Repeat(",60", 44) + "\n",
		"wireless":    strings.Repeat("-60\t", 7) + "%d\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := lookUp(name)
			repo := newRepository(t, name, inventZip(t, e.uci.members, format, e.uci.classSizes), "")
			table, err := repo.source.Load(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, e.uci.classSizes, classSizes(table))
			require.Len(t, e.uci.names, e.features)
			assert.Equal(t, e.uci.names[e.features-1], table.Features[e.features-1].Name)
			assert.Contains(t, repo.log[0], "no published checksum")

			for want, file := range map[string]string{
				"classes of [3 4] rows": inventZip(t, e.uci.members, format, []int{3, 4}),
				"does not exist":        inventZip(t, []string{"other"}, format, e.uci.classSizes),
				"not a valid zip":       "<html>Closed</html>",
			} {
				source := newRepository(t, name, file, "").source
				_, err = source.Load(t.Context(), name)
				require.ErrorContains(t, err, want)
				assertEmptyDir(t, source.Dir)
			}
		})
	}
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	for want, spoil := range map[string]func(*repository){
		`OpenML error 111: "Not now"`: func(r *repository) { r.description = openMLError("111") },
		"OpenML error 107":            func(r *repository) { r.features = openMLError("107") },
		"not the JSON expected":       func(r *repository) { r.description = reply(http.StatusOK, "<html>") },
		"address or checksum":         func(r *repository) { r.description = reply(http.StatusOK, "{}") },
		"0 columns as the target":     func(r *repository) { r.features = reply(http.StatusOK, "{}") },
		"status 403":                  func(r *repository) { r.file = reply(http.StatusForbidden, "") },
		"status 404":                  func(r *repository) { r.file = http.NotFound },
		`begins "Database error"`:     func(r *repository) { r.file = reply(http.StatusOK, "Database error") },
		"MD5 checksum":                func(r *repository) { r.file = reply(http.StatusOK, inventARFF("glass", true)) },
		"unexpected EOF": func(r *repository) {
			r.file = func(w http.ResponseWriter, request *http.Request) {
				w.Header().Set("Content-Length", "1000")
				reply(http.StatusOK, "@relation")(w, request)
			}
		},
		"exceeded": func(r *repository) {
			r.source.Client.Timeout = 20 * time.Millisecond
			r.description = func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }
		},
	} {
		t.Run(want, func(t *testing.T) {
			repo := glassRepository(t)
			spoil(repo)
			_, err := repo.source.Load(t.Context(), "glass")
			var missing *MissingError
			require.ErrorAs(t, err, &missing)
			require.ErrorContains(t, missing.Err, want)
			assertEmptyDir(t, repo.source.Dir)
		})
	}
}

func TestWrongShapeIsRefused(t *testing.T) {
	source := newRepository(t, "glass", inventARFF("balance", false), "Y").source
	_, err := source.Load(t.Context(), "glass")
	require.ErrorContains(t, err, "625 rows, 4 features and 3 classes, but should have 214, 9 and 6")
	assertEmptyDir(t, source.Dir)
}

func TestOnlyABusyServerIsAskedAgain(t *testing.T) {
	repo := glassRepository(t)
	ready := repo.description
	repo.description = func(w http.ResponseWriter, r *http.Request) {
		if repo.requests.Load() <= 2 {
			openMLError("107")(w, r)
			return
		}
		ready(w, r)
	}
	_, err := repo.source.Load(t.Context(), "glass")
	require.NoError(t, err)
	assert.EqualValues(t, 5, repo.requests.Load())

	repo = glassRepository(t)
	repo.description = openMLError("111")
	_, err = repo.source.Load(t.Context(), "glass")
	require.Error(t, err)
	assert.EqualValues(t, 1, repo.requests.Load())
}

func TestCancellationIsNotAMissingSet(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	repo := glassRepository(t)
	repo.file = func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}
	_, err := repo.source.Load(ctx, "glass")
	require.ErrorIs(t, err, context.Canceled)
	assert.NotErrorAs(t, err, new(*MissingError))
	assertEmptyDir(t, repo.source.Dir)
}

func TestCancellationStopsTheReading(t *testing.T) {
	source := &Source{Dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(source.Dir, "mine.csv"), []byte("x,y\n"+strings.Repeat("1,2\n", 1<<17)), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := source.Load(ctx, "mine", datasets.WithProgress(func(_, _ int) { cancel() }))
	require.ErrorIs(t, err, context.Canceled)

	_, err = (*Source)(nil).Load(t.Context(), "iris")
	require.ErrorContains(t, err, "nil")
}

func TestUnwritableFolderStillGivesTheData(t *testing.T) {
	// A dangling link cannot be written through even by the superuser.
	source := glassRepository(t).source
	link := filepath.Join(source.Dir, "link")
	if err := os.Symlink(filepath.Join(source.Dir, "gone"), link); err != nil {
		t.Skip(err)
	}
	source.Dir = link
	table, err := source.Load(t.Context(), "glass")
	require.NoError(t, err)
	assert.Equal(t, 214, table.Rows())
	require.Len(t, table.Notes, 1)
	assert.Contains(t, table.Notes[0], "could not be saved")
}

func TestLoadWithoutRequests(t *testing.T) {
	repo := glassRepository(t)
	source := repo.source
	load := func(name string, opts ...datasets.Option) *datasets.Table {
		table, err := source.Load(t.Context(), name, opts...)
		require.NoError(t, err)
		return table
	}
	assert.Equal(t, 150, load("iris").Rows())
	for _, name := range []string{"iris", "abalone", "mine"} {
		require.NoError(t, os.WriteFile(filepath.Join(source.Dir, name+".csv"), []byte("sex,target\nM,7\nF,7\nM,7\n"), 0o600))
		assert.Equal(t, 3, load(name).Rows())
	}
	assert.Equal(t, datasets.Classification, load("mine").Task())
	assert.Equal(t, datasets.Regression, load("abalone").Task())
	assert.Equal(t, datasets.Classification, load("abalone", datasets.Target("sex")).Task())
	assert.Equal(t, datasets.Classification, load("abalone", datasets.WithTask(datasets.Classification)).Task())

	_, err := source.Load(t.Context(), "../iris")
	require.ErrorContains(t, err, "not the name of a data set")
	_, err = source.Load(t.Context(), "nonesuch")
	require.ErrorIs(t, err, errUnknown)
	_, err = source.Load(t.Context(), "srbct")
	require.ErrorIs(t, err, errNoSource)
	require.ErrorContains(t, err, filepath.Join(source.Dir, "srbct.csv.gz"))
	source.Client = nil
	_, err = source.Load(t.Context(), "glass")
	require.ErrorIs(t, err, errOffline)
	assert.Zero(t, repo.requests.Load())
}

func TestEnvironment(t *testing.T) {
	for setting, offline := range map[string]bool{"": false, "0": false, "1": true, "yes": true} {
		t.Setenv("FUZZYGRAD_OFFLINE", setting)
		assert.Equal(t, offline, New("data").Client == nil, setting)
	}
	t.Setenv("FUZZYGRAD_DATA", "elsewhere")
	dir, err := DefaultDir()
	require.NoError(t, err)
	assert.Equal(t, "elsewhere", dir)
}

func TestNames(t *testing.T) {
	assert.Len(t, slices.Compact(Names()), 42)
	assert.IsIncreasing(t, Names())
	assert.Subset(t, Names(), datasets.Embedded())
}
