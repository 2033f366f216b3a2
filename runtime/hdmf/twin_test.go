package hdmf_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/specimen"
	"github.com/hdmfgen/hdmfgen/internal/testschema"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

var twinSeeds = flag.Int("twins", 250, "how many random histories to try in memory")

// TestEditsMatchATwin makes the same random edits to a file and to objects that
// are never stored. The file has hard links, and is saved, reopened and copied.
// Its Saves fail now and then, and so does its Close.
func TestEditsMatchATwin(t *testing.T) {
	testschema.EachBackend(t, func(t *testing.T, place place) {
		seeds := 4
		if place().String() == "memory" {
			seeds = *twinSeeds
		}
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { editTwins(t, place, rand.New(rand.NewPCG(uint64(seed), 0))) })
		}
	})
}

func editTwins(t *testing.T, place place, random *rand.Rand) {
	start := func() *kit.Root {
		root := rootOf("s0", series(0), "s1", series(1), "s2", series(2), "d0", &kit.Device{Model: new("0")}, "d1", &kit.Device{Model: new("1")})
		root.Pointers = hdmf.Growable[hdmfcommon.AnyContainer]()
		root.Things.Put("cells", new(kit.Cells))
		edit{kind: 20}.apply(t, root)
		return root
	}
	at, twin := &faulty{Location: written(t, place(), start())}, start()
	tamper(t, at, func(f driver.File) error {
		return errors.Join(f.Make(ctx, "/things/s3", &driver.Node{Kind: driver.HardLink, Target: "/things/s0"}),
			f.Make(ctx, "/things/d2", &driver.Node{Kind: driver.HardLink, Target: "/things/d0"}))
	})
	twin.Things.Put("s3", must(twin.Things.Get(ctx, "s0")))
	twin.Things.Put("d2", must(twin.Things.Get(ctx, "d0")))
	f, root := updated(t, at)
	for step := range 25 {
		e := edit{random.IntN(26), random.IntN(12), random.IntN(1200), float64(step)}
		t.Logf("%+v", e)
		switch e.kind {
		case 0, 1, 2:
			check(t, f.Save(ctx))
		case 3, 4:
			check(t, f.Close())
			f, root = updated(t, at)
		case 5:
			at = &faulty{Location: place()}
			copied, err := hdmf.Create(ctx, at, root)
			check(t, errors.Join(err, f.Discard()))
			f = copied
		case 22:
			undo := mistakes[e.b%len(mistakes)].make(root, at)
			if f.Save(ctx) == nil {
				t.Fatal("the Save succeeded")
			}
			undo()
		case 23, 24:
			at.refuseNth(e.b % 15)
			if err := f.Save(ctx); err != nil && !errors.Is(err, errRefused) {
				t.Fatal(err)
			}
			at.refuse = nil
		case 25:
			// Of what follows the Save, only the rows must last.
			check(t, f.Save(ctx))
			for _, e.kind = range []int{10, 11, 20, 21} {
				e.apply(t, root)
				e.apply(t, twin)
			}
			mistakes[e.b%len(mistakes)].make(root, at)
			root.Things.Delete("s1")
			if f.Close() == nil {
				t.Fatal("Close gave no error")
			}
			at.refuse = nil
			f, root = updated(t, at)
		default:
			e.apply(t, root)
			e.apply(t, twin)
		}
	}
	check(t, f.Close())
	_, root = opened(t, at, hdmf.Strict())
	check(t, specimen.Alike(ctx, twin, root))
}

// edit is one change, to the series and devices that a and b choose.
type edit struct {
	kind, a, b int
	value      float64
}

func (e edit) apply(t *testing.T, root *kit.Root) {
	name := func(kind string, n int) string { return fmt.Sprint(kind, n%map[string]int{"s": 4, "d": 3}[kind]) }
	thing := func(kind string, n int) hdmfcommon.AnyContainer { return must(root.Things.Get(ctx, name(kind, n))) }
	s := func(n int) *kit.Series { return thing("s", n).(*kit.Series) }
	swap := func(kind string) {
		a, b := thing(kind, e.a), thing(kind, e.b)
		root.Things.Replace(name(kind, e.a), b)
		root.Things.Replace(name(kind, e.b), a)
	}
	switch e.kind {
	case 6:
		swap("s")
	case 7:
		swap("d")
	case 8:
		s(e.a).Device = thing("d", e.b).(*kit.Device)
	case 9:
		root.Favourite, root.Title = thing("d", e.a), new(fmt.Sprint(e.value))
	case 10:
		check(t, root.Pointers.Append(ctx, thing("d", e.a)))
	case 11:
		check(t, hdmf.View[float64](s(e.a).Data).Append(ctx, e.value))
	case 12:
		check(t, hdmf.View[float64](s(e.a).Data).With(hdmf.Gzip(1)).Slice(hdmf.At(0)).Write(ctx, []float64{e.value}))
	case 13:
		thing("d", e.a).(*kit.Device).Partner = thing("d", e.b).(*kit.Device)
	case 14:
		root.Main = s(e.a)
	case 15:
		root.Things.Replace(name("s", e.a), new(*s(e.b)))
	case 16:
		_, other := updated(t, written(t, memory.New(), &kit.Root{Main: series(e.value)}))
		root.Things.Replace(name("s", e.a), other.Main)
	case 17:
		s(e.a).Times = hdmf.Of(e.value)
	case 18:
		s(e.a).Times = s(e.b).Times
	case 19:
		s(e.a).Data, s(e.b).Data = s(e.b).Data, s(e.a).Data
	case 20:
		check(t, table.Append(ctx, must(root.Things.Get(ctx, "cells")).(*kit.Cells), kit.CellsRow{Depth: e.value}))
	case 21:
		row := kit.CellsRow{Spikes: make([]float64, e.a), Frame: []byte("frame")}
		check(t, table.Append(ctx, must(root.Things.Get(ctx, "cells")).(*kit.Cells), row))
	}
}
