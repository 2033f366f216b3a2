package zarr_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

// Locations are usually passed to package hdmf. Here one is used directly.
func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()

	onDisk := zarr.Dir(filepath.Join(folder, "day1.nwb.zarr"), zarr.Format(2))
	onTheWeb := zarr.URL(server.URL+"/day1.nwb.zarr", zarr.Timeout(10*time.Second))

	file, err := onDisk.Create(ctx)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(file.Make(ctx, "/acquisition", &driver.Node{Kind: driver.Group}), file.Flush(ctx), file.Close()); err != nil {
		log.Fatal(err)
	}
	if file, err = onTheWeb.Open(ctx); err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Println(file.List(ctx, "/"))
	// Output: [acquisition] <nil>
}
