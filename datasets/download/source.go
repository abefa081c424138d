// Package download loads well-known data sets by name, from a data folder if
// they are there and from OpenML or the UCI Machine Learning Repository if not.
//
// It is apart from package datasets so that a program which only reads files
// does not link an HTTP client.
package download

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// A Source is a data folder and the servers that fill it. It is safe for
// concurrent use if Log is.
type Source struct {
	// Dir holds each set as NAME.csv.gz or NAME.csv, with the target last.
	Dir string
	// Client makes the requests. If it is nil, none is made.
	Client *http.Client
	// OpenML and UCI are the base URLs of the two repositories.
	OpenML, UCI string
	// RetryWait is the pause before a failed request is repeated. It doubles
	// with each attempt.
	RetryWait time.Duration
	// Log, unless nil, is told of each download.
	Log func(string)
}

// New returns a source that keeps its sets in dir and downloads from the public
// repositories. If the environment variable FUZZYGRAD_OFFLINE is set to anything
// but 0 or false, the source has no Client and so never downloads.
func New(dir string) *Source {
	s := &Source{
		Dir:       dir,
		OpenML:    "https://www.openml.org",
		UCI:       "https://archive.ics.uci.edu",
		RetryWait: 2 * time.Second,
	}
	setting := os.Getenv("FUZZYGRAD_OFFLINE")
	if offline, err := strconv.ParseBool(setting); setting == "" || err == nil && !offline {
		s.Client = &http.Client{Timeout: 5 * time.Minute}
	}
	return s
}

// DefaultDir returns $FUZZYGRAD_DATA or, if that is empty, the folder fuzzygrad
// in the user's cache folder.
func DefaultDir() (string, error) {
	if dir := os.Getenv("FUZZYGRAD_DATA"); dir != "" {
		return dir, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding a data folder: %w; set FUZZYGRAD_DATA", err)
	}
	return filepath.Join(cache, "fuzzygrad"), nil
}

// A MissingError says that a set is not in the data folder and could not be
// obtained.
type MissingError struct {
	Name string
	Path string // where the set should be put
	Err  error  // why it could not be obtained
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("data set %q is not in the data folder (%v); save it as %s: gzipped CSV with a header row and the target last",
		e.Name, e.Err, e.Path)
}

func (e *MissingError) Unwrap() error { return e.Err }

var (
	errUnknown  = errors.New("it is not a known set")
	errNoSource = errors.New("it has no confirmed source to download from")
	errOffline  = errors.New("downloading is turned off")
)

// Load returns the named set. It looks in the data folder, then among the
// embedded sets, and only then downloads the set, verifies it and saves it in
// the folder. If it cannot be saved, the table's notes say so.
//
// The error is a [*MissingError] if the set could not be had, unless that is
// because ctx ended.
func (s *Source) Load(ctx context.Context, name string, opts ...datasets.Option) (*datasets.Table, error) {
	if s == nil || ctx == nil {
		return nil, errors.New("the source or the context is nil")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	opts = append([]datasets.Option{datasets.WithContext(ctx)}, opts...)
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return nil, fmt.Errorf("%q is not the name of a data set", name)
	}
	e, known := lookUp(name)
	path := filepath.Join(s.Dir, name+".csv.gz")
	for _, candidate := range []string{path, filepath.Join(s.Dir, name+".csv")} {
		t, err := e.read(func(opts ...datasets.Option) (*datasets.Table, error) {
			return datasets.ReadFile(candidate, opts...)
		}, opts)
		if !errors.Is(err, fs.ErrNotExist) {
			return t, err
		}
	}
	if slices.Contains(datasets.Embedded(), name) {
		return datasets.Load(name, opts...)
	}
	if !known {
		return nil, &MissingError{Name: name, Path: path, Err: errUnknown}
	}
	t, err := s.download(ctx, e)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("downloading %s: %w", name, ctx.Err())
	}
	if err != nil {
		return nil, &MissingError{Name: name, Path: path, Err: err}
	}
	return e.keep(t, path, opts)
}

// download fetches a set and checks that it is the one in the catalogue.
func (s *Source) download(ctx context.Context, e entry) (*datasets.Table, error) {
	fetch := s.fetchOpenML
	switch {
	case e.uci != nil:
		fetch = s.fetchUCI
	case e.openML == 0:
		return nil, errNoSource
	}
	if s.Client == nil {
		return nil, errOffline
	}
	t, err := fetch(ctx, e)
	if err != nil {
		return nil, err
	}
	return t, e.checkShape(t)
}

func (s *Source) logf(format string, args ...any) {
	if s.Log != nil {
		s.Log(fmt.Sprintf(format, args...))
	}
}
