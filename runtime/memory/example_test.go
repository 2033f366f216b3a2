package memory_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

// The location stands in for a file name: what is flushed to it can be opened again.
func ExampleNew() {
	ctx, place := context.Background(), memory.New()
	f, err := place.Create(ctx)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(f.Make(ctx, "/trials", &driver.Node{Kind: driver.Group}), f.Flush(ctx), f.Close()); err != nil {
		log.Fatal(err)
	}

	if f, err = place.Open(ctx); err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	fmt.Println(f.List(ctx, "/"))
	// Output: [trials] <nil>
}
