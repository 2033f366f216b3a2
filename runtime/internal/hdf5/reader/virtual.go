package reader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/selection"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/wire"
)

const (
	// maxVirtualDepth is how many virtual datasets may draw on each other.
	maxVirtualDepth = 8
	// maxNumbered is how many sources one name with a number in it may stand for.
	maxNumbered = 1 << 16
)

// virtual is a dataset whose elements are those of others.
type virtual struct{ mappings []mapping }

// mapping is a message.Mapping whose names are spelled out.
type mapping struct {
	message.Mapping
	// elements are those of the virtual dataset. They are nil where the source is
	// missing, and its size would have decided them: then failure says so.
	elements *selection.Set
	failure  error
}

type depthKey struct{}

// deeper returns the context for work on the sources of a virtual dataset.
func deeper(ctx context.Context) (context.Context, error) {
	depth, _ := ctx.Value(depthKey{}).(int)
	if depth == maxVirtualDepth {
		return nil, fmt.Errorf("virtual datasets draw on each other past the limit of %d levels", maxVirtualDepth)
	}
	return context.WithValue(ctx, depthKey{}, depth+1), nil
}

// openVirtual reads the list of sources. Where a mapping has no end it also sets
// the shape, which is then whatever the sources hold by now.
func (d *dataset) openVirtual(ctx context.Context) (*virtual, error) {
	stored, err := d.storedMappings(ctx)
	if err == nil {
		ctx, err = deeper(ctx)
	}
	if err != nil {
		return nil, err
	}
	g := growth{dataset: d, shape: make([]int, len(d.Shape)), grows: make([]bool, len(d.Shape))}
	for _, m := range stored {
		if err := g.add(ctx, m); err != nil {
			return nil, err
		}
	}
	d.Shape = g.finalShape()
	if _, err := dtype.Count(d.Shape, max(d.Size, d.Type.ItemSize())); err != nil {
		return nil, err
	}
	return &virtual{g.mappings}, nil
}

func (d *dataset) storedMappings(ctx context.Context) ([]message.Mapping, error) {
	if d.Layout.Addr == wire.Undefined {
		return nil, nil
	}
	collection, err := d.file.heap.Collection(ctx, d.Layout.Addr)
	if err != nil {
		return nil, err
	}
	b, addr, err := collection.Object(d.Layout.HeapObject)
	c := d.file.stored.Over("list of sources", addr, b)
	c.Stop(err)
	return message.DecodeMappings(&c), c.Err
}

// growth gathers the mappings of a virtual dataset, and how far they reach along
// each axis that grows.
type growth struct {
	*dataset
	mappings []mapping
	shape    []int
	grows    []bool
}

func (g *growth) add(ctx context.Context, m message.Mapping) error {
	axis, sourceAxis := selection.UnlimitedAxis(m.Virtual), selection.UnlimitedAxis(m.Source)
	switch {
	case axis < 0:
		return g.place(spelled(m, 0), g.Shape)
	case m.Virtual.Rank != len(g.Shape):
		return g.file.stored.Damaged("dataset", g.entry.Addr, "a selection does not suit its shape")
	case sourceAxis < 0:
		return g.addNumbered(ctx, m, axis)
	}
	m = spelled(m, 0)
	source, err := g.source(ctx, m)
	if err == nil && len(source.Shape) != m.Source.Rank {
		err = sourceError(m, fmt.Errorf("a selection does not suit shape %v", source.Shape))
	}
	if errors.Is(err, errMissing) { // the dataset can still be described
		g.mappings = append(g.mappings, mapping{Mapping: m, failure: err})
		return g.reach(axis, g.Shape[axis], nil)
	} else if err != nil {
		return err
	}
	shape := slices.Clone(g.Shape)
	shape[axis], err = selection.Reach(m.Virtual.Pattern[axis], selection.Indices(m.Source.Pattern[sourceAxis], source.Shape[sourceAxis]))
	if err := g.reach(axis, shape[axis], err); err != nil {
		return err
	}
	return g.place(m, shape)
}

// addNumbered adds a mapping for each block whose source exists, up to the first
// that does not. That one is missing if the stored shape has room for it.
func (g *growth) addNumbered(ctx context.Context, m message.Mapping, axis int) error {
	stripes, shape := m.Virtual.Pattern[axis], slices.Clone(g.Shape)
	if stripes.Block < 1 || spelled(m, 0).File == spelled(m, 1).File && spelled(m, 0).Path == spelled(m, 1).Path {
		return g.file.stored.Damaged("dataset", g.entry.Addr, "a selection has no end, and its source has")
	}
	for i := range maxNumbered {
		block := spelled(m, i)
		end, err := selection.Reach(stripes, (i+1)*stripes.Block)
		if err != nil {
			return err
		}
		block.Virtual.Pattern, shape[axis] = slices.Clone(m.Virtual.Pattern), end
		block.Virtual.Pattern[axis] = message.Stripes{Start: end - stripes.Block, Stride: stripes.Block, Count: 1, Block: stripes.Block}
		if _, err := g.source(ctx, block); errors.Is(err, errMissing) && end > g.Shape[axis] {
			return g.reach(axis, 0, nil)
		} else if err != nil && !errors.Is(err, errMissing) {
			return err
		}
		if err := g.reach(axis, end, g.place(block, shape)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: a virtual dataset past the limit of %d numbered sources", errors.ErrUnsupported, maxNumbered)
}

// reach records that an axis grows, and to at least that length. It returns err.
func (g *growth) reach(axis, length int, err error) error {
	g.grows[axis], g.shape[axis] = true, max(g.shape[axis], length)
	return err
}

// place adds a mapping whose elements lie within shape.
func (g *growth) place(m message.Mapping, shape []int) error {
	elements, err := selection.New(m.Virtual, shape)
	if err != nil {
		return sourceError(m, err)
	}
	for axis, end := range elements.Ends(len(shape)) {
		g.shape[axis] = max(g.shape[axis], end)
	}
	g.mappings = append(g.mappings, mapping{Mapping: m, elements: elements})
	return nil
}

func (g *growth) finalShape() []int {
	shape := slices.Clone(g.Shape)
	for axis, grows := range g.grows {
		if grows {
			shape[axis] = g.shape[axis]
		}
	}
	return shape
}

// spelled returns m with the number of a block put in its names.
func spelled(m message.Mapping, block int) message.Mapping {
	if strings.Contains(m.File, "%") || strings.Contains(m.Path, "%") {
		r := strings.NewReplacer("%%", "%", "%b", strconv.Itoa(block))
		m.File, m.Path = r.Replace(m.File), r.Replace(m.Path)
	}
	return m
}

// errMissing is not fs.ErrNotExist, which would say that the virtual dataset is.
var errMissing = errors.New("it is missing")

func sourceError(m message.Mapping, err error) error {
	return fmt.Errorf("its source %s in the file %q: %w", tidy(m.Path), m.File, err)
}

// source returns the dataset that a mapping draws on.
func (d *dataset) source(ctx context.Context, m message.Mapping) (source *dataset, err error) {
	f, err := d.file.neighbour(ctx, m.File)
	if err == nil {
		source, err = f.findDataset(ctx, tidy(m.Path))
	}
	if f != nil && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, contract.ErrNotDataset)) { // perhaps for a soft link
		var path string
		if path, _, err = filetree.Resolve(ctx, f, tidy(m.Path)); err == nil {
			source, err = f.findDataset(ctx, path)
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = errMissing
	case err != nil:
	case source.Null:
		err = errors.New("it has no elements")
	case f != d.file && source.Type.Contains(dtype.Reference):
		err = fmt.Errorf("%w: references into another file", errors.ErrUnsupported)
	default:
		return source, nil
	}
	return nil, sourceError(m, err)
}

func (d *dataset) readVirtual(ctx context.Context, box driver.Box, dst driver.Data) error {
	ctx, err := deeper(ctx)
	if err == nil {
		err = d.fillIn(ctx, box, dst)
	}
	for i := 0; i < len(d.virtual.mappings) && err == nil; i++ {
		m := &d.virtual.mappings[i]
		if m.failure != nil {
			return m.failure
		}
		g := gathering{virtual: d, mapping: m, dst: dst}
		err = m.elements.Runs(box, func(number, inBox, n int) error { return g.add(ctx, number, inBox, n) })
		if err == nil {
			err = g.flush(ctx)
		}
	}
	return err
}

// CheckSources returns the error that reading a box of the dataset at path would
// give for a source that is missing or refused. It decodes no contents.
func (f *File) CheckSources(ctx context.Context, path string, box driver.Box) error {
	d, err := f.findDataset(ctx, path)
	if err != nil {
		return err
	}
	return d.checkSources(ctx, box)
}

func (d *dataset) checkSources(ctx context.Context, box driver.Box) error {
	if d.External {
		return ErrExternal
	} else if d.virtual == nil {
		return nil
	}
	ctx, err := deeper(ctx)
	if err == nil {
		err = chunk.CheckBox(d.Shape, box)
	}
	for i := 0; i < len(d.virtual.mappings) && err == nil; i++ {
		m := &d.virtual.mappings[i]
		if m.failure != nil {
			return m.failure
		}
		g := gathering{virtual: d, mapping: m}
		err = m.elements.Runs(box, func(_, _, _ int) error {
			if g.source != nil {
				return nil
			} else if err := g.open(ctx); err != nil {
				return err
			}
			return g.source.checkSources(ctx, driver.Whole(g.source.Shape))
		})
	}
	return err
}
