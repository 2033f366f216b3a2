package hdf5

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	if runtime.GOOS == "js" {
		t.Skip("Go has no HTTP server under js/wasm")
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestURL(t *testing.T) {
	files := http.FileServer(http.Dir("testdata"))
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "key=secret" {
			http.Error(w, "no key", http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	})
	for name, want := range sampleViews(t) {
		wantView(t, URL(base+"/samples/"+name+"?key=secret"), want, nil)
	}
	for url, want := range map[string]error{"/absent.h5?key=secret": fs.ErrNotExist, "/view.py?key=secret": ErrNotHDF5, "/x.h5?secret": fs.ErrPermission} {
		_, err := URL(base+url, Retries(0), Timeout(time.Minute), HTTPClient(new(http.Client))).Open(t.Context())
		wantError(t, err, want, base)
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives the query away", err)
		}
	}
	_, err := URL(base + "/samples/latest.h5").Update(t.Context())
	wantError(t, err, fs.ErrPermission, "latest.h5", "only be read")
	_, err = URL("ftp://127.0.0.1/a.h5").Open(t.Context())
	wantError(t, err, nil, "http://")
}

// spread returns a sample that is out of reach of the first request.
func spread(t *testing.T) []byte {
	return append(make([]byte, 256<<10), sample(t, "earliest.h5")...)
}

func TestFileChangesOnTheServer(t *testing.T) {
	var requests atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(1e9+requests.Add(1), 0), bytes.NewReader(spread(t)))
	})
	_, err := URL(url).Open(t.Context())
	wantError(t, err, ErrChanged, url)
}

func TestServerIgnoresRanges(t *testing.T) {
	small := sample(t, "earliest.h5")
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(small)
		for i := 0; r.URL.Path == "/large" && i < 40; i++ {
			_, _ = w.Write(make([]byte, 1<<20))
		}
	})
	_, err := URL(url + "/large").Open(t.Context())
	wantError(t, err, nil, "/large", "ignores requests for ranges")
	url = serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(small) })
	wantView(t, URL(url), sampleViews(t)["earliest.h5"], nil)
}

// readerFunc is an io.ReaderAt.
type readerFunc func(p []byte, offset int64) (int, error)

func (f readerFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func TestFromFailsWithItsReader(t *testing.T) {
	broken := errors.New("the tape has snapped")
	_, err := From(readerFunc(func([]byte, int64) (int, error) { return 0, broken }), 1000).Open(t.Context())
	wantError(t, err, broken)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = From(readerFunc(func([]byte, int64) (int, error) {
		cancel()
		<-t.Context().Done()
		return 0, broken
	}), 1000).Open(ctx)
	wantError(t, err, context.Canceled)
	_, err = From(nil, 1).Open(t.Context())
	wantError(t, err, nil, "no reader")
}
