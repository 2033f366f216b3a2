package filecopy_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree/filecopy"
	"github.com/hdmfgen/hdmfgen/runtime/memory"
)

var reference = dtype.Type{Kind: dtype.Reference}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newFile(t *testing.T) driver.File {
	t.Helper()
	f, err := memory.New().Create(t.Context())
	must(t, err)
	return f
}

// modest is a backend with only gzip and no hard links, which notes its writes.
type modest struct {
	driver.File
	writes []int
}

func (m *modest) Make(ctx context.Context, path string, n *driver.Node) error {
	if n.Storage.Compression == "lzf" {
		return errors.ErrUnsupported
	}
	if n.Kind == driver.HardLink {
		n = &driver.Node{Kind: driver.SoftLink, Target: n.Target}
	}
	return m.File.Make(ctx, path, n)
}

func (m *modest) Write(ctx context.Context, path string, box driver.Box, src driver.Data) error {
	m.writes = append(m.writes, box.Len())
	return m.File.Write(ctx, path, box, src)
}

func TestLargeDatasetStreamsAndStaysSparse(t *testing.T) {
	const size, chunk = 20 << 20, 1 << 20
	ctx, src, dst := t.Context(), newFile(t), &modest{File: newFile(t)}
	n := &driver.Node{Kind: driver.Dataset, Type: dtype.Binary(), Shape: []int{size},
		Storage: driver.Storage{Chunks: []int{chunk}, Compression: "lzf", Shuffle: true, Fill: []byte{7}}}
	want := bytes.Repeat([]byte{7}, size)
	want[0], want[size-1] = 1, 2
	must(t, src.Make(ctx, "/d", n), src.Write(ctx, "/d", driver.Whole(n.Shape), driver.Data{Bytes: want}))

	var done, total int64
	must(t, filecopy.Copy(ctx, dst, src, filecopy.Options{Progress: func(d, t int64) { done, total = d, t }}))
	got := driver.NewData(n.Type, size)
	made, err := dst.Node(ctx, "/d")
	must(t, err, dst.Read(ctx, "/d", driver.Whole(n.Shape), got))
	if !bytes.Equal(got.Bytes, want) || done != size || total != size || !reflect.DeepEqual(dst.writes, []int{8 << 20, 4 << 20}) {
		t.Errorf("progress %d of %d, writes %v", done, total, dst.writes)
	}
	if s := made.Storage; s.Compression != driver.Gzip || !s.Shuffle || s.Chunks[0] != chunk {
		t.Errorf("stored as %+v", s)
	}
}

func TestReferencesFindLaterAndLinkedTargets(t *testing.T) {
	ctx, src, dst := t.Context(), newFile(t), &modest{File: newFile(t)}
	refs := driver.Data{Strings: []string{"/y/in"}}
	must(t,
		src.Make(ctx, "/y", &driver.Node{Kind: driver.Group}),
		src.Make(ctx, "/y/in", &driver.Node{Kind: driver.Group}),
		src.Make(ctx, "/x", &driver.Node{Kind: driver.HardLink, Target: "/y"}),
		src.Make(ctx, "/a", &driver.Node{Kind: driver.Dataset, Type: reference, Attrs: []driver.Attr{{Name: "to", Type: reference, Data: refs}}}),
		src.Write(ctx, "/a", driver.Box{}, refs),
		filecopy.Copy(ctx, dst, src, filecopy.Options{}))
	got := driver.NewData(reference, 1)
	a, errA := dst.Node(ctx, "/a")
	y, errY := dst.Node(ctx, "/y")
	must(t, errA, errY, dst.Read(ctx, "/a", driver.Box{}, got))
	if got.Strings[0] != "/x/in" || a.Attr("to").Data.Strings[0] != "/x/in" || y.Target != "/x" {
		t.Errorf("got %v, %v and a link to %q", got.Strings, a.Attrs, y.Target)
	}
}
