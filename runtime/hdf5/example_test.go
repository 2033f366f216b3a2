package hdf5_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
)

// Most programs pass the location to package hdmf. This one uses it directly, to
// show that a file keeps only what was flushed.
func ExampleFile() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx, session := context.Background(), hdf5.File(filepath.Join(dir, "session.h5"))

	f, err := session.Create(ctx)
	if err != nil {
		log.Fatal(err)
	}
	group := &driver.Node{Kind: driver.Group}
	if err := errors.Join(f.Make(ctx, "/flushed", group), f.Flush(ctx), f.Make(ctx, "/unflushed", group), f.Close()); err != nil {
		log.Fatal(err)
	}

	if f, err = session.Open(ctx); err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	fmt.Println(f.List(ctx, "/"))
	// Output: [flushed] <nil>
}
