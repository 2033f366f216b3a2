package hdmf_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hdmfgen/hdmfgen/internal/testschema/gen/kit"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

// failing is a location that asks fail about each read and write of contents.
type failing struct {
	driver.Location
	fail func(call string) error
}

type failingFile struct {
	driver.File
	fail func(call string) error
}

func (l failing) Open(ctx context.Context) (driver.File, error) {
	f, err := l.Location.Open(ctx)
	return failingFile{f, l.fail}, err
}

func (l failing) Update(ctx context.Context) (driver.File, error) {
	f, err := l.Location.Update(ctx)
	return failingFile{f, l.fail}, err
}

func (f failingFile) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	if err := f.fail("read " + path); err != nil {
		return err
	}
	return f.File.Read(ctx, path, box, dst)
}

func (f failingFile) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	if err := f.fail("write " + path); err != nil {
		return err
	}
	return f.File.Write(ctx, path, box, src)
}

func TestSaveWorksAgainAfterItsRollBackHasFailed(t *testing.T) {
	isFull := true
	at := written(t, memory.New(), &kit.Root{Title: new("old")})
	f, root := updated(t, failing{at, func(call string) error {
		if isFull && call == "write /title" {
			return errors.New("the disk is full")
		}
		return nil
	}})
	root.Title = new("new")
	failsWith(t, f.Save(ctx), "the disk is full")
	failsWith(t, f.Save(ctx), "could not be taken back")
	isFull = false
	check(t, f.Close())
	_, root = opened(t, at)
	same(t, *root.Title, "new")
}

func TestRefreshStartsAgainWhenItIsOvertaken(t *testing.T) {
	at, failures := written(t, memory.New(), &kit.Root{Main: series(1, 2), Title: new("title")}), 0
	f, root := opened(t, failing{at, func(call string) error {
		if failures == 0 || call != "read /title" {
			return nil
		}
		failures--
		return errors.New("it has been changed")
	}})
	failures = 2
	check(t, f.Refresh(ctx))
	same(t, []any{*root.Title, floats(root.Main.AsSeries().Data), failures}, []any{"title", []float64{1, 2}, 0})
}
