package download

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	maxAttempts = 4
	// maxBytes is many times the size of the largest known set.
	maxBytes = 256 << 20
	// codeBusy is OpenML's error code for an overloaded database.
	codeBusy = "107"
)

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
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return r.code == codeBusy
}

// get returns the body at url, asking again while the server is busy.
func (s *Source) get(ctx context.Context, url string) ([]byte, error) {
	for attempt, wait := 1, s.RetryWait; ; attempt, wait = attempt+1, 2*wait {
		body, err := s.getOnce(ctx, url)
		var refused *refusal
		if !errors.As(err, &refused) {
			return body, err
		}
		if !refused.temporary() || attempt == maxAttempts {
			return nil, fmt.Errorf("getting %s: %w", url, err)
		}
		s.logf("the server is busy; trying again in %v", wait)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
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
		return nil, fmt.Errorf("reading %s: %w", url, err)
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
		return nil, fmt.Errorf("it is larger than %d bytes, which no known set is", maxBytes)
	}
	return data, err
}
