package web_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/internal/web"
)

// serve returns the signed address of a server.
func serve(t *testing.T, handler http.HandlerFunc) web.Address {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, err := web.Parse(server.URL + "/file?signature=secret")
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func digits(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"v1"`)
	http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("0123456789"))
}

func get(t *testing.T, address web.Address, offset, length int64) (*web.Answer, error) {
	client := web.Default()
	client.Retries = 1
	return client.Get(t.Context(), web.Request{Address: address, Offset: offset, Length: length, Limit: 10})
}

func TestRanges(t *testing.T) {
	address := serve(t, digits)
	version := web.Version{Size: 10, ETag: `"v1"`, LastModified: "Sun, 09 Sep 2001 01:46:40 GMT"}
	for r, want := range map[[2]int64]string{
		{2, 3}: "234", {-3, 3}: "789", {8, 5}: "89", {5, -1}: "56789", {-20, 20}: "0123456789", {0, -1}: "0123456789",
	} {
		got, err := get(t, address, r[0], r[1])
		if err != nil || string(got.Body) != want || got.Version != version || got.Partial != (r != [2]int64{0, -1}) {
			t.Errorf("the range %v gave %+v, %v", r, got, err)
		}
	}
}

func TestAnswersThatAreRefused(t *testing.T) {
	part := func(contentRange, encoding, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Range", contentRange)
			w.Header().Set("Content-Encoding", encoding)
			w.WriteHeader(http.StatusPartialContent)
			fmt.Fprint(w, body)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		says    string
	}{
		"another start":  {part("bytes 3-5/10", "", "345"), "another range"},
		"an early end":   {part("bytes 2-3/10", "", "23"), "another range"},
		"a short body":   {part("bytes 2-4/10", "", "23"), "another range"},
		"a part of gzip": {part("bytes 2-4/10", "gzip", "234"), "gzip"},
		"a large file":   {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "0123456789a") }, "too large"},
		"a loop":         {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.RequestURI, http.StatusFound) }, "redirected"},
		"a long wait": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusServiceUnavailable)
		}, "wait 1h"},
		"a bad Location": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/%zz?"+r.URL.RawQuery)
			w.WriteHeader(http.StatusFound)
		}, "Location"},
	} {
		_, err := get(t, serve(t, c.handler), 2, 3)
		if text := fmt.Sprint(err); !strings.Contains(text, c.says) || strings.Contains(text, "secret") {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if _, err := get(t, serve(t, http.NotFound), 0, -1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("status 404 gave %v", err)
	}
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	var readyAt atomic.Pointer[time.Time]
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		readyAt.CompareAndSwap(nil, new(time.Now().Add(2*time.Second)))
		if time.Now().Before(*readyAt.Load()) {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		digits(w, r)
	})
	if got, err := get(t, address, 2, 3); err != nil || string(got.Body) != "234" {
		t.Error(got, err)
	}
}

func TestRedirectKeepsTheQueryPrivate(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if all := fmt.Sprint(r.URL, r.Header); strings.Contains(all, "secret") {
			t.Errorf("the second server got %s", all)
		}
		digits(w, r)
	})
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.String(), http.StatusFound) })
	for _, own := range []*http.Client{nil, {CheckRedirect: func(*http.Request, []*http.Request) error { return nil }}} {
		client := web.Client{HTTP: own, Timeout: time.Minute}
		got, err := client.Get(t.Context(), web.Request{Address: address, Offset: 2, Length: 3, Limit: 3})
		if err != nil || string(got.Body) != "234" {
			t.Error(got, err)
		}
	}
}

func TestEncodingIsLeftToTheCaller(t *testing.T) {
	got, err := get(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		fmt.Fprint(w, "as sent")
	}), 0, -1)
	if err != nil || string(got.Body) != "as sent" || !got.Gzipped {
		t.Error(got, err)
	}
}

func TestAddressShowsNoSecret(t *testing.T) {
	for _, text := range []string{"https://me:secret@host/a?secret#secret", "https://me:secret@host/%zz?secret", "ftp://host/?secret"} {
		if shown := fmt.Sprint(web.Parse(text)); strings.Contains(shown, "secret") {
			t.Errorf("%s is shown as %s", text, shown)
		}
	}
}
