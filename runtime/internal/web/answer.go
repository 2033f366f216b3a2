package web

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// Answer is what a server sent.
type Answer struct {
	// Body is the range that was asked for, cut off at the end of the file, if
	// Partial is set (status 206). Otherwise it is the whole file (status 200).
	// A caller that is done with it may pass it to [chunk.Release].
	Body    []byte
	Partial bool
	// Gzipped says that the server calls Body gzip-encoded. Body is as it was
	// sent, since servers say that both of what they have compressed on the way
	// and of files that simply are gzip. It is never set with Partial.
	Gzipped bool
	Version Version
}

// Version tells apart the contents that one address has over time.
type Version struct {
	// Size is that of the whole file, or -1 if the server does not say.
	Size int64
	// ETag and LastModified are the headers of those names, and may be empty.
	ETag, LastModified string
}

// ErrTooLarge is the error for an answer that exceeds [Request.Limit].
var ErrTooLarge = errors.New("the server's answer is too large")

var errWrongRange = errors.New("the server sent another range than it was asked for")

// StatusError is an answer that holds no file. Status 404 matches
// [fs.ErrNotExist], and 401 and 403 match [fs.ErrPermission].
type StatusError struct {
	Code       int
	retryAfter time.Duration
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
	if e.retryAfter > 0 {
		text += fmt.Sprintf(", and asks to wait %v", e.retryAfter.Round(time.Second))
	}
	return text
}

func (e *StatusError) Unwrap() error {
	switch e.Code {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fs.ErrPermission
	}
	return nil
}

// retryAfter reads the header of that name, which holds seconds or a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// readAnswer calls progress whenever more of the body has come.
func readAnswer(r Request, response *http.Response, progress func()) (*Answer, error) {
	header := response.Header
	if code := response.StatusCode; code != http.StatusOK && code != http.StatusPartialContent {
		_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // so that the connection can be used again
		return nil, &StatusError{code, retryAfter(header)}
	}
	if response.ContentLength > int64(r.Limit) {
		return nil, ErrTooLarge
	}
	buf := chunk.Buffer(int(min(max(response.ContentLength, 0), 8*chunk.TargetSize)))
	body, err := chunk.ReadAll(buf, progressReader{response.Body, progress}, r.Limit)
	if errors.Is(err, chunk.ErrOverrun) {
		return nil, ErrTooLarge
	} else if err != nil {
		return nil, err
	}
	answer := &Answer{
		Body:    body,
		Partial: response.StatusCode == http.StatusPartialContent,
		Gzipped: strings.HasSuffix(strings.ToLower(header.Get("Content-Encoding")), "gzip"),
		Version: Version{int64(len(body)), header.Get("ETag"), header.Get("Last-Modified")},
	}
	if !answer.Partial {
		return answer, nil
	}
	if answer.Gzipped {
		return nil, fmt.Errorf("%w: it is a part of a gzip encoding", errWrongRange)
	}
	answer.Version.Size, err = checkRange(r, header.Get("Content-Range"), int64(len(body)))
	return answer, err
}

// checkRange makes sure that a body of the given length is just the range that
// r asks for, and returns the size of the file or -1.
func checkRange(r Request, contentRange string, length int64) (size int64, _ error) {
	var first, last int64
	n, _ := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &first, &last, &size)
	end := size
	if n < 3 { // the size may be "*"
		size, end = -1, last+1
	}
	start := r.Offset
	if r.Offset < 0 {
		start = max(end+r.Offset, 0)
	} else if r.Length > 0 {
		end = min(end, start+r.Length)
	}
	if n < 2 || first != start || last+1 != end || length != end-start {
		return 0, errWrongRange
	}
	return size, nil
}

type progressReader struct {
	io.Reader
	progress func()
}

func (r progressReader) Read(p []byte) (int, error) {
	defer r.progress()
	return r.Reader.Read(p)
}
