package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testenv"
)

func TestCommandsTakeAnHDF5URL(t *testing.T) {
	inDataFolder(t)
	expectRun(t, "convert clean.nwb store.nwb/", 0)
	if err := os.WriteFile("notes", []byte("some text"), 0o600); err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(".")))
	mux.Handle("/assets/7/download/", http.RedirectHandler("/clean.nwb", http.StatusFound))
	server := httptest.NewServer(mux)
	defer server.Close()

	want := expectRun(t, "cat clean.nwb /acquisition/raw/data", 0).stdout
	for _, path := range []string{"/clean.nwb?token=secret", "/assets/7/download/", "/store.nwb"} {
		url := server.URL + path
		if got := expectRun(t, "cat "+url+" /acquisition/raw/data", 0).stdout; got != want {
			t.Errorf("%s gives %.80q, want %.80q", path, got, want)
		}
		expectRun(t, "ls "+url, 0, "acquisition")
		if got := expectRun(t, "validate "+url, 0, "valid"); strings.Contains(got.stdout, "secret") {
			t.Errorf("%q gives the query away", got.stdout)
		}
	}
	expectRun(t, "check "+server.URL+"/clean.nwb", 0)
	for _, copied := range []string{"copy.nwb", "copy.zarr"} {
		expectRun(t, "convert "+server.URL+"/clean.nwb "+copied, 0)
		expectRun(t, "cat "+copied+" /acquisition/raw/data", 0, want)
	}
	expectRun(t, "ls "+server.URL+"/notes", 1, "not an HDF5 file, nor a Zarr store")
	expectRun(t, "ls "+server.URL+"/gone.nwb", 1, "gone.nwb", "404")
}

// counted adds up what a server sends.
type counted struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w counted) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func TestRequestsForALargeFile(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Python")
	}
	dir := t.TempDir()
	testenv.Python(t, "testdata/large_file.py", filepath.Join(dir, "large.nwb"))
	var requests, bytes atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.FileServer(http.Dir(dir)).ServeHTTP(counted{w, &bytes}, r)
	}))
	defer server.Close()
	for _, c := range []struct {
		line, want     string
		requests, mebi int64
	}{
		{"cat URL /acquisition/series01234/data", "1333", 16, 8},
		{"cat URL /acquisition/series00007/data", "106", 16, 8},
		{"cat URL /acquisition/series01999/data", "2098", 16, 8},
		{"ls URL", "acquisition", 40, 64},
		{"validate URL", "valid", 40, 64},
	} {
		expectRun(t, strings.Replace(c.line, "URL", server.URL+"/large.nwb", 1), 0, c.want)
		n, sent := requests.Swap(0), bytes.Swap(0)
		t.Logf("%s: %d requests and %.1f MiB", c.line, n, float64(sent)/(1<<20))
		if n > c.requests || sent > c.mebi<<20 {
			t.Errorf("that is above %d requests or %d MiB", c.requests, c.mebi)
		}
	}
}
