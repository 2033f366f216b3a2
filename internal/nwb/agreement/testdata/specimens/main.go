// Specimens writes two NWB files of each type of some extensions to a folder, one
// with every member and one with those required, and lists them as JSON.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hdmfgen/hdmfgen/internal/specimen"
	"github.com/hdmfgen/hdmfgen/runtime/check/pynwb"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/schema"
)

// namespaces is filled by a file that the test adds.
var namespaces []*hdmf.Namespace

type file struct{ Namespace, Type, Path, Refused string }

func main() {
	var files []file
	for _, ns := range namespaces {
		shelf := ns.Type("Shelf")
		for _, t := range ns.Types {
			for _, sparse := range []bool{false, true} {
				if t != shelf {
					files = append(files, write(t, shelf, sparse, filepath.Join(os.Args[1], fmt.Sprint(len(files), ".nwb"))))
				}
			}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(files); err != nil {
		log.Fatal(err)
	}
}

// write insists on a file that is refused only for PyNWB's sake.
func write(t, shelf *schema.Type, sparse bool, path string) (f file) {
	f = file{Namespace: t.Namespace.Name, Type: t.Name}
	defer func() {
		if failure := recover(); failure != nil {
			f.Refused = fmt.Sprint("panic: ", failure)
		}
	}()
	root, err := specimen.InNWB(t, shelf, sparse)
	if err != nil {
		f.Refused = err.Error()
		return f
	}
	if err = hdmf.Write(context.Background(), hdf5.File(path), root, hdmf.NoSync()); err != nil {
		f.Refused = err.Error()
		err = hdmf.Write(context.Background(), hdf5.File(path), root, hdmf.NoSync(), hdmf.Allow(pynwb.Unopened, pynwb.Invalid, pynwb.Hidden))
	}
	if err == nil {
		f.Path = path
	}
	return f
}
