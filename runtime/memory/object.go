package memory

import (
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
)

// object is a group, dataset or link. The slices in node are replaced, never
// changed, so that they can be handed out.
type object struct {
	node    driver.Node
	serial  uint64
	names   int // hard links to it
	members map[string]*object
	// data is nil until the first write. While shared, another tree reads it.
	data   *driver.Data
	shared bool
}

var serials atomic.Uint64

func newObject(n *driver.Node) *object {
	o := &object{node: *n, serial: serials.Add(1), names: 1}
	o.node.ID, o.node.Attrs = "", withAttrs(nil, n.Attrs)
	switch n.Kind {
	case driver.Group:
		o.members = map[string]*object{}
	case driver.Dataset:
		s := &o.node.Storage
		o.node.Shape, s.Chunks, s.MaxShape = slices.Clone(n.Shape), slices.Clone(s.Chunks), slices.Clone(s.MaxShape)
		s.Fill, s.Native, s.AsText = slices.Clone(s.Fill), nil, false
		if s.FillData != nil {
			s.FillData = new(clone(*s.FillData))
		}
		if s.Compression == driver.DefaultCompression {
			s.Compression = driver.NoCompression
		}
	}
	return o
}

func (o *object) describe() *driver.Node {
	n := o.node
	if o.names > 1 {
		n.ID = strconv.FormatUint(o.serial, 10)
	}
	return &n
}

// fork copies the tree below o, but not the contents of its datasets.
func (o *object) fork(done map[*object]*object) *object {
	if twin := done[o]; twin != nil {
		return twin
	}
	if !o.shared { // a flushed tree is already marked, and must not be written to
		o.shared = true
	}
	twin := new(*o)
	done[o] = twin
	if o.members != nil {
		twin.members = make(map[string]*object, len(o.members))
		for name, m := range o.members {
			twin.members[name] = m.fork(done)
		}
	}
	return twin
}

// unlink takes one name from o, and with the last one those of its members.
func (o *object) unlink() {
	if o.names--; o.names == 0 {
		for _, m := range o.members {
			m.unlink()
		}
	}
}

// withAttrs returns old with copies of attrs added, or put in place.
func withAttrs(old, attrs []driver.Attr) []driver.Attr {
	n := driver.Node{Attrs: slices.Clone(old)}
	for _, a := range attrs {
		a.Shape, a.Data = slices.Clone(a.Shape), clone(a.Data)
		if same := n.Attr(a.Name); same != nil {
			*same = a
		} else {
			n.Attrs = append(n.Attrs, a)
		}
	}
	return n.Attrs
}

// filled returns n elements that hold the fill value.
func (o *object) filled(n int) driver.Data {
	d := driver.NewData(o.node.Type, n)
	all := driver.Whole([]int{n})
	chunk.Fill(o.node.Type, d, all, all, o.node.Storage.FillValue())
	return d
}

func (o *object) read(box driver.Box, dst driver.Data) {
	if o.data == nil {
		dst.CopyFrom(o.filled(box.Len()))
		return
	}
	t := o.node.Type
	driver.CopyBox(t, dst, box.Count, nil, *o.data, o.node.Shape, box.Start, box.Count)
	if !t.Plain() {
		dst.CopyFrom(clone(dst)) // or the caller would share the stored sequences
	}
}

func (o *object) write(box driver.Box, src driver.Data) {
	o.own()
	t := o.node.Type
	if !t.Plain() {
		src = clone(src) // or the caller would share the stored sequences
	}
	driver.CopyBox(t, *o.data, o.node.Shape, box.Start, src, box.Count, nil, box.Count)
}

// own makes o.data safe to change.
func (o *object) own() {
	if o.data == nil {
		o.data = new(o.filled(driver.Whole(o.node.Shape).Len()))
	} else if o.shared {
		o.data = new(clone(*o.data))
	}
	o.shared = false
}

func (o *object) resize(shape []int) {
	old := *o
	o.node.Shape = slices.Clone(shape)
	switch {
	case o.data == nil || slices.Equal(shape, old.node.Shape):
	case shape[0] > old.node.Shape[0] && slices.Equal(shape[1:], old.node.Shape[1:]):
		o.own()
		*o.data = join(*o.data, o.filled(driver.Whole(shape).Len()-driver.Whole(old.node.Shape).Len()))
	default:
		common := driver.Whole(slices.Clone(shape))
		for i, n := range old.node.Shape {
			common.Count[i] = min(n, shape[i])
		}
		kept := driver.NewData(o.node.Type, common.Len())
		old.read(common, kept)
		o.data = nil
		o.write(common, kept)
	}
}
