// Package web is the HTTP client of every backend that reads from a server. It
// gets files or ranges of them, repeats what fails for a passing reason, and
// keeps the secrets in a URL to itself.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

// Connections is how many requests to one host can be under way without each
// opening a new connection.
const Connections = 16

const (
	firstPause   = 100 * time.Millisecond // before a retry; it doubles each time
	longestPause = 5 * time.Second
	// longestWait is the longest Retry-After that is waited for.
	longestWait  = 2 * time.Minute
	maxRedirects = 10
)

// Client says how requests are sent. Start from [Default].
type Client struct {
	// HTTP sends the requests. If it is nil, a shared client does.
	HTTP *http.Client
	// Timeout is how long a request may go without progress.
	Timeout time.Duration
	// Retries is how often a request is repeated that timed out, broke off or
	// met a server error.
	Retries int
}

// Default returns the settings that hold unless a user gives others.
func Default() Client { return Client{Timeout: 30 * time.Second, Retries: 3} }

// Request asks for a file, or a range of it.
type Request struct {
	Address Address
	// Offset counts from the end if it is negative. A Length that is not
	// positive means all the rest.
	Offset, Length int64
	// Limit is the most bytes that the answer may have. More are [ErrTooLarge].
	// A server that ignores ranges sends the whole file.
	Limit int
}

// byteRange returns the value of the Range header, or "" for the whole file.
func (r Request) byteRange() string {
	switch {
	case r.Offset < 0:
		return fmt.Sprintf("bytes=%d", r.Offset)
	case r.Length > 0:
		return fmt.Sprintf("bytes=%d-%d", r.Offset, r.Offset+r.Length-1)
	case r.Offset > 0:
		return fmt.Sprintf("bytes=%d-", r.Offset)
	}
	return ""
}

// Get reads the whole answer before it returns, so that one that breaks off can
// be asked for again. Any status but 200 and 206 is a [*StatusError]. Errors do
// not name the address.
func (c Client) Get(ctx context.Context, r Request) (*Answer, error) {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, min(2*pause, longestPause) {
		answer, err := c.try(ctx, r)
		wait := pause/2 + rand.N(pause/2)
		if status, ok := errors.AsType[*StatusError](err); ok {
			wait += status.retryAfter
		}
		switch {
		case err == nil:
			return answer, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !mayPass(err):
			return nil, err
		case attempt > c.Retries:
			return nil, fmt.Errorf("on attempt %d: %w", attempt, err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// mayPass reports whether a failure is worth another attempt.
func mayPass(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		busy := status.Code >= 500 || status.Code == http.StatusTooManyRequests || status.Code == http.StatusRequestTimeout
		return busy && status.retryAfter <= longestWait
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, ErrTooLarge) && !errors.Is(err, errWrongRange) && !errors.Is(err, errRedirects)
}

// try makes one attempt.
func (c Client) try(ctx context.Context, r Request) (*Answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.Timeout, func() { cancel(fmt.Errorf("the server was silent for %v", c.Timeout)) })
	defer watchdog.Stop()

	response, err := c.send(ctx, r)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), private(err))
	}
	defer response.Body.Close()
	answer, err := readAnswer(r, response, func() { watchdog.Reset(c.Timeout) })
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return answer, nil
}

var errRedirects = fmt.Errorf("the server redirected more than %d times", maxRedirects)

func (c Client) send(ctx context.Context, r Request) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.Address.url.String(), nil)
	if err != nil {
		return nil, err
	}
	// Naming an encoding keeps net/http from undoing it unseen: see Answer.Gzipped.
	request.Header.Set("Accept-Encoding", "gzip")
	if byteRange := r.byteRange(); byteRange != "" {
		request.Header.Set("Range", byteRange)
		request.Header.Set("Accept-Encoding", "identity")
	}
	client := *cmp.Or(c.HTTP, sharedClient())
	usersCheck := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer") // it holds the query
		if usersCheck != nil {
			return usersCheck(next, earlier)
		}
		if len(earlier) > maxRedirects {
			return errRedirects
		}
		return nil
	}
	return client.Do(request)
}

var sharedClient = sync.OnceValue(func() *http.Client {
	transport, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultClient
	}
	transport = transport.Clone()
	transport.MaxIdleConnsPerHost = Connections
	return &http.Client{Transport: transport}
})
