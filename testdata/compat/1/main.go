// This program uses the first release. It writes its sample to the file that is
// named, unless that exists, and then prints what the file holds.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"example.com/demo/gen/hdmfcommon"
	"example.com/demo/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/hdf5"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/table"
	"github.com/hdmfgen/hdmfgen/runtime/zarr"
)

var ctx = context.Background()

func main() {
	path := os.Args[1]
	at := hdf5.File(path)
	if strings.HasSuffix(path, "v2.zarr") {
		at = zarr.Dir(path, zarr.Format(2))
	} else if strings.HasSuffix(path, ".zarr") {
		at = zarr.Dir(path)
	}
	if _, err := os.Stat(path); err != nil {
		if err := write(at); err != nil {
			log.Fatal(err)
		}
	}
	show(at)
}

func write(at hdmf.Location) error {
	device, cells := &kit.Device{Model: new("µ-probe")}, new(kit.Cells)
	cells.Description = "Cells."
	cells.Sites = cells.Region("Neighbours.")
	voltage := &kit.Voltage{
		Series: kit.Series{Data: hdmf.NewArray([]int16{1, -2, 3, -4}, 2, 2).With(hdmf.Shuffle(), hdmf.Gzip(4)), Times: hdmf.Of(0.5, 1), Device: device},
		Sites:  cells.Region("Both.", 1, 0),
	}
	root := &kit.Root{
		Favourite: device, Title: new("A sample"), Started: new(time.Date(2026, 3, 14, 9, 30, 0, 5000, time.FixedZone("", 3600))),
		Pointers: hdmf.Of[hdmfcommon.AnyContainer](cells, device), Marks: hdmf.Of(kit.RootMarksElem{At: 7, Note: "é", Series: voltage}), Main: voltage,
	}
	root.Things.Put("device", device)
	root.Things.Put("cells", cells)
	root.Things.Put("media", &kit.Media{Digest: []byte{0, 255}, Bytes: hdmf.NewBlob(strings.NewReader("raw\x00bytes\x00"))})
	root.Things.Put("values", &kit.Values{
		Small: -8, Large: 1<<64 - 1, Single: 0.1, Flag: true, Word: "w", Code: new("ascii"), List: []int16{1, 2}, Words: []string{},
		Grid: hdmf.NewArray([]float64{1, 2}, 1, 2), Free: hdmf.Scalar[uint8](3), Serial: new(uint16(9)), Swapped: hdmf.Of[float32](1.5),
	})
	err := table.Append(ctx, cells,
		kit.CellsRow{Depth: 10, Label: new("a"), Spikes: []float64{0.1, 0.2}, Sites: []int{1}, Frame: []byte("\xff\xd8")},
		kit.CellsRow{Depth: 20, Label: new("b")})
	return errors.Join(err, hdmf.Write(ctx, at, root, hdmf.Strict()))
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func line(values ...any) { fmt.Println(values...) }

func array(name string, a hdmf.AnyArray) {
	line(name, a.DType(), a.Shape(), must(hdmf.View[any](a).Read(ctx)))
}

func show(at hdmf.Location) {
	f := must(hdmf.Open(ctx, at, kit.Namespace(), hdmf.Strict()))
	defer f.Close()
	root := must(hdmf.Get[*kit.Root](ctx, f, "/"))
	mark, pointers := must(root.Marks.Read(ctx))[0], must(root.Pointers.Read(ctx))
	line("root", root.Version, *root.Title, root.Started.Format(time.RFC3339Nano), hdmf.Path(root.Favourite), len(hdmf.ObjectID(root)))
	line("references", hdmf.Path(pointers[0]), hdmf.Path(pointers[1]), mark.At, mark.Note, hdmf.Path(mark.Series))
	line("things", must(root.Things.Names(ctx)), must(hdmf.Extras(ctx, root)))

	voltage, _ := hdmf.As[*kit.Voltage](root.Main)
	line("voltage", voltage.DataUnit, *voltage.DataGain, voltage.TimesUnit, *voltage.Device.AsDevice().Model, hdmf.Path(voltage.Sites.AsDynamicTableRegion().Table))
	array("data", voltage.DataArray())
	array("times", voltage.Times)
	array("sites", voltage.Sites.AsData().Values)

	media := must(hdmf.Get[*kit.Media](ctx, f, "/things/media"))
	fmt.Printf("media %s %q %v\n", media.Bytes.DType(), must(media.Bytes.Bytes(ctx)), media.Digest)

	v := must(hdmf.Get[*kit.Values](ctx, f, "/things/values"))
	line("values", v.Small, v.Large, v.Single, v.Flag, v.Word, *v.Code, v.List, v.Words, *v.Serial)
	array("grid", v.Grid)
	array("free", v.Free)
	array("swapped", v.Swapped)

	for row, err := range table.Rows[kit.CellsRow](ctx, must(hdmf.Get[*kit.Cells](ctx, f, "/things/cells"))) {
		line("cell", *must(row, err).ID, row.Depth, *row.Label, row.Spikes, row.Sites, row.Frame)
	}
}
