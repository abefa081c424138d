package download

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAttempts = 4
	// maxBytes is many times the size of the largest known set.
	maxBytes = 256 << 20
	// codeBusy is OpenML's error code for an overloaded database.
	codeBusy = "107"
)

var errTooLarge = fmt.Errorf("it is larger than %d bytes, which no known set is", maxBytes)

// A refusal is a server's reply that it will not give what was asked.
type refusal struct {
	status        int
	code, message string // from OpenML only
}

func (r *refusal) Error() string {
	if r.code != "" {
		return fmt.Sprintf("OpenML error %s: %.200q", r.code, r.message)
	}
	return fmt.Sprintf("status %d %s", r.status, http.StatusText(r.status))
}

func (r *refusal) temporary() bool {
	switch r.status {
	case http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return r.code == codeBusy
}

// get passes the body at url to accept. It asks again if the connection fails,
// the server is busy or accept finds fault, since a server in trouble can send
// an error text with status 200.
func (s *Source) get(ctx context.Context, url string, accept func(body []byte) error) error {
	attempt := func() (struct{}, error) {
		body, err := s.getOnce(ctx, url)
		if err == nil {
			err = accept(body)
		}
		if refused, ok := errors.AsType[*refusal](err); ok && !refused.temporary() || errors.Is(err, errTooLarge) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	_, err := backoff.Retry(ctx, attempt,
		backoff.WithMaxTries(maxAttempts),
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: s.RetryWait, Multiplier: 2, MaxInterval: maxAttempts * s.RetryWait}),
		backoff.WithNotify(func(err error, wait time.Duration) { s.logf("%v; trying again in %v", err, wait) }))
	if err != nil {
		return fmt.Errorf("getting %s: %w", url, err)
	}
	return nil
}

func (s *Source) getOnce(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := s.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // reading reports any fault
	body, err := readBounded(response.Body)
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	var reply struct {
		Error struct {
			Code    json.Number
			Message string
		}
	}
	explained := json.Unmarshal(body, &reply) == nil && reply.Error.Code != ""
	if explained || response.StatusCode != http.StatusOK {
		return nil, &refusal{response.StatusCode, reply.Error.Code.String(), reply.Error.Message}
	}
	return body, nil
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}
