package download

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

func glassRepository(t *testing.T) *repository {
	t.Helper()
	return newRepository(t, openMLSets["glass"])
}

func assertEmptyDir(t *testing.T, dir string) {
	t.Helper()
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestEveryOpenMLSetIsAccepted(t *testing.T) {
	for _, e := range catalogue() {
		if e.openML == 0 {
			continue
		}
		name, set := e.name, openMLSets[e.name]
		t.Run(name, func(t *testing.T) {
			repo := newRepository(t, set)
			repo.source.Dir = filepath.Join(repo.source.Dir, "not", "yet")
			table, err := repo.source.Load(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, set.rows, table.Rows())
			assert.Len(t, table.Features, set.features)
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
	for name, c := range map[string]struct {
		path, format, lastFeature string
		members                   []string
		sizes                     []int
	}{
		"cleveland": {
			"45/heart+disease.zip", strings.Repeat("1.0,", 12) + "3.0,%d\n", "thal",
			[]string{"processed.cleveland.data"}, []int{164, 55, 36, 35, 13},
		},
		"spectfheart": {
			"96/spectf+heart.zip", "%d" + strings.Repeat(",60", 44) + "\n", "F22S",
			[]string{"SPECTF.train", "SPECTF.test"}, []int{55, 212},
		},
		"wireless": {
			"422/wireless+indoor+localization.zip", strings.Repeat("-60\t", 7) + "%d\r\n", "wifi7",
			[]string{"wifi_localization.txt"}, []int{500, 500, 500, 500},
		},
	} {
		t.Run(name, func(t *testing.T) {
			serving := func(file string) *repository {
				repo := newRepository(t, openMLSet{})
				repo.file = func(w http.ResponseWriter, r *http.Request) {
					assert.Equal(t, "/static/public/"+c.path, r.URL.Path)
					reply(http.StatusOK, file)(w, r)
				}
				return repo
			}
			repo := serving(inventZip(t, c.members, c.format, c.sizes))
			table, err := repo.source.Load(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, c.sizes, classSizes(table))
			assert.Equal(t, c.lastFeature, table.Features[len(table.Features)-1].Name)
			assert.Contains(t, repo.log[0], "no published checksum")

			for want, file := range map[string]string{
				"classes of [3 4] rows": inventZip(t, c.members, c.format, []int{3, 4}),
				"does not exist":        inventZip(t, []string{"other"}, c.format, c.sizes),
				"not a valid zip":       "<html>Closed</html>",
			} {
				source := serving(file).source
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
		"MD5 checksum":                func(r *repository) { r.file = reply(http.StatusOK, openMLSets["balance"].arff()) },
		"unexpected EOF":              func(r *repository) { r.file = cutBody },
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

func TestAnotherSetUnderTheIDIsRefused(t *testing.T) {
	other := openMLSets["balance"]
	other.id = openMLSets["glass"].id
	source := newRepository(t, other).source
	_, err := source.Load(t.Context(), "glass")
	require.ErrorContains(t, err, "4 features and 3 classes, but should have 9 and 6")
	assertEmptyDir(t, source.Dir)
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		retried bool
	}{
		"broken connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"cut body":          {cutBody, true},
		"status 500":        {reply(http.StatusInternalServerError, ""), true},
		"status 503":        {reply(http.StatusServiceUnavailable, ""), true},
		"bad checksum":      {reply(http.StatusOK, "Database error"), true},
		"busy":              {openMLError("107"), true},
		"unknown set":       {openMLError("111"), false},
		"status 404":        {http.NotFound, false},
	} {
		for _, faults := range []int32{3, 4} {
			t.Run(fmt.Sprint(name, " ", faults, " times"), func(t *testing.T) {
				repo := glassRepository(t)
				repo.source.RetryWait = time.Microsecond
				ready, asked := repo.file, new(atomic.Int32)
				repo.file = func(w http.ResponseWriter, r *http.Request) {
					w.Header().Set("Connection", "close") // package http would retry by itself on a reused one
					if asked.Add(1) <= faults {
						c.fault(w, r)
						return
					}
					ready(w, r)
				}
				_, err := repo.source.Load(t.Context(), "glass")
				assert.Equal(t, c.retried && faults == 3, err == nil, err)
				if !c.retried {
					assert.EqualValues(t, 1, asked.Load())
					return
				}
				assert.EqualValues(t, 4, asked.Load())
				require.Len(t, repo.log, 4)
				assert.Contains(t, repo.log[3], "trying again in 4µs")
			})
		}
	}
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
