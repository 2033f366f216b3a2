package zarr_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// serve serves a folder. intercept, if not nil, may answer a request instead.
func serve(t *testing.T, dir string, intercept func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	files := http.FileServer(http.Dir(dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func counting(requests *atomic.Int64) func(http.ResponseWriter, *http.Request) bool {
	return func(http.ResponseWriter, *http.Request) bool {
		requests.Add(1)
		return false
	}
}

// writeSeries writes a group of n series like those of NWB.
func writeSeries(t testing.TB, place driver.Location, n int) {
	f := start(t, place.Create)
	must(t, f.Make(t.Context(), "/acquisition", group))
	for i := range n {
		path := fmt.Sprint("/acquisition/series", i)
		attrs := []driver.Attr{{Name: "neurodata_type", Type: textType, Data: texts("TimeSeries")}}
		must(t, f.Make(t.Context(), path, &driver.Node{Kind: driver.Group, Attrs: attrs}))
		put(t, f, path+"/data", driver.Node{Type: int16Type, Shape: []int{100}}, ramp(i, i+100))
	}
	finish(t, f)
}

func TestOneOf2000SeriesTakesFewRequests(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		dir := tempStore(t)
		writeSeries(t, scratchDir(dir, zarr.Format(format)), 2000)
		var requests atomic.Int64
		for _, place := range []driver.Location{zarr.URL(serve(t, dir, counting(&requests)).URL), scratchDir(dir)} {
			f := start(t, place.Open)
			names, err := f.List(t.Context(), "/acquisition")
			must(t, err)
			kind, data := node(t, f, "/acquisition/series1234").Text("neurodata_type"), readAll(t, f, "/acquisition/series1234/data")
			if len(names) != 2000 || kind != "TimeSeries" || !bytes.Equal(data.Bytes, ramp(1234, 1334).Bytes) {
				t.Errorf("%d series; one is a %s and holds %v", len(names), kind, data.Bytes)
			}
		}
		if want := map[int]int64{2: 5, 3: 3}[format]; requests.Load() > want {
			t.Errorf("%d requests, want %d", requests.Load(), want)
		}
	})
}

// rampStore returns a store whose /ramp has 0 to 99 in ten chunks.
func rampStore(t *testing.T, format int) string {
	dir := tempStore(t)
	f := start(t, scratchDir(dir, zarr.Format(format)).Create)
	put(t, f, "/ramp", driver.Node{Type: int16Type, Shape: []int{100}, Storage: driver.Storage{Chunks: []int{10}}}, ramp(0, 100))
	finish(t, f)
	return dir
}

func TestFailingServer(t *testing.T) {
	dir := rampStore(t, 3)
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	halfway := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "40")
		_, _ = w.Write(make([]byte, 20))
		w.(http.Flusher).Flush()
	}
	for name, c := range map[string]struct {
		fail     http.HandlerFunc
		says     string
		attempts int64
	}{
		"server error": {status(503), "503", 2},
		"throttled":    {status(429), "429", 2},
		"forbidden":    {status(403), "403", 1},
		"no content":   {status(204), "204", 1},
		"breaks off":   {func(w http.ResponseWriter, _ *http.Request) { halfway(w) }, "unexpected EOF", 2},
		"stalls":       {func(w http.ResponseWriter, r *http.Request) { halfway(w); <-r.Context().Done() }, "silent", 2},
		"error page":   {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>sorry</html>")) }, "zstd", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var attempts, failures atomic.Int64
			server := serve(t, dir, func(w http.ResponseWriter, r *http.Request) bool {
				fails := r.URL.Path == "/ramp/c/7" && attempts.Add(1) <= failures.Load()
				if fails {
					c.fail(w, r)
				}
				return fails
			})
			failures.Store(100)
			f := start(t, zarr.URL(server.URL+"?signature=secret", zarr.Retries(1), zarr.Timeout(time.Second)).Open)
			_, err := tryRead(t.Context(), f, "/ramp")
			wantError(t, err, `"ramp/c/7"`, c.says)
			if attempts.Load() != c.attempts || strings.Contains(fmt.Sprint(err), "secret") {
				t.Errorf("%d attempts gave %v", attempts.Load(), err)
			}
			failures.Store(attempts.Load() + c.attempts - 1) // so that a retry succeeds
			if got := readAll(t, f, "/ramp"); !bytes.Equal(got.Bytes, ramp(0, 100).Bytes) {
				t.Errorf("after recovery it holds %v", got.Bytes)
			}
		})
	}
}

func TestServerThatLosesTheStore(t *testing.T) {
	dir := rampStore(t, 3)
	f := start(t, zarr.URL(serve(t, dir, nil).URL).Open)
	must(t, os.RemoveAll(dir))
	_, err := tryRead(t.Context(), f, "/ramp")
	wantError(t, err, "ramp/zarr.json", "removed")
}

func TestCancellingEndsARequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, t.TempDir(), func(_ http.ResponseWriter, r *http.Request) bool {
		cancel()
		<-r.Context().Done()
		return true
	})
	if _, err := zarr.URL(server.URL).Open(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestBlobIsReadByRange(t *testing.T) {
	dir, blob := tempStore(t), randomBytes(5<<20)
	f := start(t, scratchDir(dir).Create)
	put(t, f, "/a b+%", driver.Node{Type: dtype.Binary(), Shape: []int{len(blob.Bytes)}}, blob)
	finish(t, f)
	var requests atomic.Int64
	f = start(t, zarr.URL(serve(t, dir, counting(&requests)).URL+"/").Open)
	for at := 3 << 20; at < 3<<20+1000; at += 100 {
		got := driver.Data{Bytes: make([]byte, 100)}
		must(t, f.Read(t.Context(), "/a b+%", driver.Box{Start: []int{at}, Count: []int{100}}, got))
		if !bytes.Equal(got.Bytes, blob.Bytes[at:at+100]) {
			t.Errorf("the bytes at %d differ", at)
		}
	}
	if requests.Load() != 4 {
		t.Errorf("%d requests, want two to open, one for a chunk and one to check it", requests.Load())
	}
}

func TestWithoutSoundConsolidatedMetadata(t *testing.T) {
	noIndex := func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/") {
			http.NotFound(w, r)
		}
		return strings.HasSuffix(r.URL.Path, "/")
	}
	dir := rampStore(t, 2)
	// hdmf-zarr used to add the cached schema after consolidating.
	must(t, os.CopyFS(dir, os.DirFS(folderOf(t, map[string]string{"specifications/.zgroup": `{"zarr_format": 2}`}))))
	must(t, os.WriteFile(filepath.Join(dir, ".zattrs"), []byte(`{".specloc": "specifications"}`), 0o666))
	wantList := func(intercept func(http.ResponseWriter, *http.Request) bool, want ...string) error {
		f := start(t, zarr.URL(serve(t, dir, intercept).URL).Open)
		readAll(t, f, "/ramp")
		got, err := f.List(t.Context(), "/")
		if !slices.Equal(got, want) {
			t.Errorf("the root lists %q, want %q", got, want)
		}
		return err
	}
	must(t, wantList(nil, "ramp", "specifications"))
	must(t, wantList(noIndex, "ramp", "specifications"))
	_, err := start(t, zarr.URL(serve(t, dir, noIndex).URL).Open).List(t.Context(), "/specifications")
	wantError(t, err, "lists no folders")
	must(t, os.Remove(filepath.Join(dir, ".zmetadata")))
	must(t, wantList(nil, "ramp", "specifications"))
	wantError(t, wantList(noIndex), "no consolidated metadata")
}

func TestURLIsReadOnly(t *testing.T) {
	place := zarr.URL(serve(t, rampStore(t, 3), nil).URL)
	for _, open := range []func(context.Context) (driver.File, error){place.Create, place.Update} {
		if _, err := open(t.Context()); !errors.Is(err, fs.ErrPermission) {
			t.Error(err)
		}
	}
	_, err := zarr.URL("test.zarr").Open(t.Context())
	wantError(t, err, "http://")
}

func TestOnlyAListingIsTakenForOne(t *testing.T) {
	links := func(format string, names ...string) (page string) {
		for _, name := range names {
			page += fmt.Sprintf(format, name)
		}
		return page
	}
	for name, c := range map[string]struct {
		page  func(folder string, names []string) string
		lists bool
	}{
		"links without a slash": {func(folder string, names []string) string { return links(`<a href="`+folder+`%s">x</a>`, names...) }, true},
		"other quotes":          {func(_ string, names []string) string { return links(`<A HREF='./%s?a=1&amp;b'>x</A>`, names...) }, true},
		"hidden documents": {func(folder string, names []string) string {
			shown := slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' })
			return "<title>Index of " + folder + "</title>" + links(`<a href="%s/">x</a>`, append(shown, "..")...)
		}, true},
		"a landing page":   {func(string, []string) string { return `<a href="/about/">About</a> <a href="g/">A group</a>` }, false},
		"another listing":  {func(string, []string) string { return `<title>Index of /</title><a href="test.zarr/">x</a>` }, false},
		"an empty answer":  {func(string, []string) string { return "" }, false},
		"the first of two": {func(_ string, names []string) string { return links(`<a href="%s">x</a>`, names[0], "?page=2") }, false},
	} {
		dir := folderOf(t, map[string]string{".zgroup": `{"zarr_format": 2}`, "g/.zgroup": `{"zarr_format": 2}`, "g/h/.zgroup": `{"zarr_format": 2}`})
		server := serve(t, filepath.Dir(dir), func(w http.ResponseWriter, r *http.Request) bool {
			entries, err := os.ReadDir(filepath.Join(filepath.Dir(dir), r.URL.Path))
			var names []string
			for _, e := range entries {
				names = append(names, e.Name())
			}
			if err == nil {
				fmt.Fprint(w, c.page(r.URL.Path, names))
			}
			return err == nil
		})
		f := start(t, zarr.URL(server.URL+"/test.zarr").Open)
		for path, want := range map[string][]string{"/": {"g"}, "/g": {"h"}, "/g/h": nil} {
			if got, err := f.List(t.Context(), path); !c.lists {
				wantError(t, err, "lists no folders")
			} else if err != nil || !slices.Equal(got, want) {
				t.Errorf("with %s, %s lists %q (%v)", name, path, got, err)
			}
		}
	}
}

func TestContentEncoding(t *testing.T) {
	dir := tempStore(t)
	f := start(t, scratchDir(dir).Create)
	for _, compression := range []string{driver.Gzip, driver.NoCompression} {
		put(t, f, "/"+compression, driver.Node{Type: int16Type, Shape: []int{99}, Storage: driver.Storage{Compression: compression}}, ramp(0, 99))
	}
	finish(t, f)
	// One server compresses all that it sends. The other only labels what is gzip already.
	for _, compresses := range []bool{true, false} {
		server := serve(t, dir, func(w http.ResponseWriter, r *http.Request) bool {
			value, err := os.ReadFile(filepath.Join(dir, r.URL.Path))
			if err != nil || !compresses && r.URL.Path != "/gzip/c/0" {
				return false
			}
			w.Header().Set("Content-Encoding", "gzip")
			if compresses {
				encoder := gzip.NewWriter(w)
				_, _ = encoder.Write(value)
				_ = encoder.Close()
			} else {
				_, _ = w.Write(value)
			}
			return true
		})
		f := start(t, zarr.URL(server.URL).Open)
		wantValues(t, f, "/gzip", ramp(0, 99))
		wantValues(t, f, "/none", ramp(0, 99))
	}
}

func TestLinkThatNamesItsOwnStore(t *testing.T) {
	dir := folderOf(t, map[string]string{".zgroup": `{"zarr_format": 2}`, "device/.zgroup": `{"zarr_format": 2}`})
	sources := map[string]driver.Kind{
		".": driver.SoftLink, "test.zarr": driver.SoftLink, "./test.zarr/": driver.SoftLink, `..\test.zarr`: driver.SoftLink,
		"../other.zarr": driver.ExternalLink, "../../day2/test.zarr": driver.ExternalLink,
	}
	server := serve(t, filepath.Dir(dir), nil)
	for source, want := range sources {
		attrs := fmt.Sprintf(`{"zarr_link": [{"name": "link", "source": %q, "path": "/device"}]}`, source)
		must(t, os.WriteFile(filepath.Join(dir, ".zattrs"), []byte(attrs), 0o666))
		for _, place := range []driver.Location{zarr.Dir(dir), zarr.Dir(dir + "/."), zarr.URL(server.URL + "/test%2Ezarr/")} {
			if n := node(t, start(t, place.Open), "/link"); n.Kind != want || n.Target != "/device" {
				t.Errorf("in %s the source %s gives %+v", place, source, n)
			}
		}
	}
}
