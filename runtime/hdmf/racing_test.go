package hdmf_test

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/hdmfcommon"
	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/hdmf"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
	"github.com/hdmfgen/hdmfgen/runtime/table"
)

func TestAnAppendDuringCloseIsStoredOrRefused(t *testing.T) {
	at := &faulty{Location: memory.New()}
	f, rows := recording(at, new(kit.Root))
	var late error
	at.refuse = func(op string, _ []driver.Attr) error {
		if op == "flush" {
			at.refuse, late = nil, rows.Append(ctx, 3) // as another goroutine would
		}
		return nil
	}
	err := f.Close()
	if n := node(t, at, "/main/data").Shape[0]; err == nil && late == nil && n != 3 {
		t.Errorf("Append and Close gave nil, and the file has %d of 3 rows", n)
	}
}

func TestAppendWhileMovingToAnotherFile(t *testing.T) {
	root := new(kit.Root)
	_, rows := recording(memory.New(), root)
	next := &faulty{Location: memory.New()}
	next.refuse = func(op string, _ []driver.Attr) error {
		if op == "flush" {
			next.refuse = nil
			check(t, rows.Append(ctx, make([]float64, 1<<20)...)) // as another goroutine would
		}
		return nil
	}
	check(t, must(hdmf.Create(ctx, next, root)).Close())
	same(t, node(t, next, "/main/data").Shape, []int{2 + 1<<20})
}

func TestReadWhileASaveIsTakenBack(t *testing.T) {
	at, old := &faulty{Location: memory.New()}, series(1)
	root := rootOf("a", old)
	f := must(hdmf.Create(ctx, at, root))
	root.Things.Replace("a", series(2))
	hdmf.SetMember(root, "@refused", hdmf.Scalar(1))
	failed, got := false, make(chan string, 1)
	at.refuse = func(op string, attrs []driver.Attr) error {
		if failed {
			at.refuse = nil
			go func() { got <- fmt.Sprint(hdmf.View[float64](old.Data).Read(ctx)) }()
			time.Sleep(300 * time.Millisecond)
		} else if failed = op == "set" && attrs[0].Name == "refused"; failed {
			return errRefused
		}
		return nil
	}
	failsWith(t, f.Save(ctx), "refuses")
	same(t, <-got, "[1] <nil>")
}

func TestSaveAndAppendToAnAlignedTableTakeTurns(t *testing.T) {
	type inner struct {
		hdmfcommon.DynamicTableRow
		X float64 `hdmf:"x" doc:"x"`
	}
	type row struct {
		A inner `hdmf:"a"`
	}
	for _, how := range []string{"linked category", "stored category in a new table"} {
		t.Run(how, func(t *testing.T) {
			done := make(chan error, 1)
			go func() {
				for range 30 {
					category := &hdmfcommon.DynamicTable{Description: "a"}
					aligned := &hdmfcommon.AlignedDynamicTable{Categories: []string{"a"}}
					aligned.DynamicTableItems.Put("a", category)
					root := rootOf("a", category)
					if how == "linked category" {
						root.Things.Put("z", aligned)
					}
					must(0, table.Append(ctx, aligned, row{}))
					f := must(hdmf.Create(ctx, memory.New(), root))
					if how != "linked category" {
						root.Things.Delete("a")
						root.Things.Put("z", aligned)
					}
					var stop atomic.Bool
					started, stopped := make(chan bool), make(chan bool)
					go func() {
						close(started)
						for !stop.Load() && table.Append(ctx, aligned, row{}) == nil {
						}
						close(stopped)
					}()
					<-started
					err := f.Save(ctx)
					stop.Store(true)
					<-stopped
					if err != nil {
						done <- err
						return
					}
				}
				done <- nil
			}()
			check(t, <-done)
		})
	}
}

func TestGetDuringRefresh(t *testing.T) {
	f, _ := opened(t, written(t, memory.New(), rootOf("a", series(1))))
	done := make(chan bool)
	go func() {
		defer close(done)
		for range 300 {
			_, _ = hdmf.Get[*kit.Series](ctx, f, "/things/a")
			runtime.Gosched()
		}
	}()
	for range 300 {
		check(t, f.Refresh(ctx))
	}
	<-done
}

func TestSaveBesideAppendsAndReads(t *testing.T) {
	cells := new(kit.Cells)
	check(t, table.Append(ctx, cells, kit.CellsRow{Spikes: []float64{}}, kit.CellsRow{Spikes: []float64{1}}))
	at, root := memory.New(), rootOf("cells", cells, "a", series(1))
	f, rows := recording(at, root)
	jobs := []func(int) error{
		func(int) error { return rows.Append(ctx, 1) },
		func(i int) error {
			row := kit.CellsRow{Spikes: make([]float64, 9)}
			return table.Append(ctx, cells, row)
		},
		func(int) error { _, err := cells.SpikesColumn().Read(ctx); return err },
		func(int) error { _, err := hdmf.Get[*kit.Series](ctx, f, "/main"); return err },
		func(i int) error { return rows.Slice(hdmf.Span(0, 1)).Write(ctx, []float64{float64(i)}) },
		func(i int) error {
			root.Things.Replace("a", series(1))
			_, err := root.Things.Get(ctx, "a")
			return err
		},
		func(int) error { return f.Save(ctx) },
	}
	errs := make(chan error)
	for _, job := range jobs {
		go func() {
			var err error
			for i := 0; i < 100 && err == nil; i++ {
				err = job(i)
				time.Sleep(200 * time.Microsecond)
			}
			errs <- err
		}()
	}
	for range jobs {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	check(t, f.Close())
	same(t, [][]int{node(t, at, "/main/data").Shape, node(t, at, "/things/cells/spikes").Shape}, [][]int{{102}, {901}})
}
