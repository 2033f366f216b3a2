//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	elements "github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/element"
)

const (
	objectReferenceSize = 8
	regionReferenceSize = 12
	// nowhere is inside the superblock, so no object is ever there.
	nowhere address = 1
)

// selection is the JSON that driver.SplitReference describes.
type selection struct {
	Blocks [][2][]int `json:"blocks,omitzero"`
	Points [][]int    `json:"points,omitzero"`
}

func (f *file) decodeReference(raw []byte, owner *object) (string, error) {
	if isZero(raw) {
		return "", nil
	}
	if len(raw) == objectReferenceSize {
		return f.pathAt(load[address](raw), owner)
	}
	id := C.H5Rdereference2(f.id, C.H5P_DEFAULT, C.H5R_DATASET_REGION, pointer(raw))
	if id < 0 {
		C.hg_take_error()
		return driver.Dangling, nil
	}
	defer C.H5Oclose(id)
	if err := check(C.hg_object_info(id, &lib.object)); err != nil {
		return "", err
	}
	path, err := f.pathAt(address(lib.object.addr), owner)
	if err != nil || path == driver.Dangling {
		return path, err
	}
	space := C.H5Rget_region(f.id, C.H5R_DATASET_REGION, pointer(raw))
	if space < 0 {
		return "", lastError()
	}
	defer C.H5Sclose(space)
	if C.H5Sget_select_type(space) == C.H5S_SEL_ALL {
		return path, nil
	}
	s, err := selected(space)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(s)
	return path + "\x00" + string(text), err
}

func (f *file) pathAt(addr address, near *object) (string, error) {
	o, err := f.locate(addr, near)
	if o == nil {
		return driver.Dangling, err
	}
	return o.path(), nil
}

func selected(space C.hid_t) (s selection, err error) {
	rank, kind := int(C.H5Sget_simple_extent_ndims(space)), C.H5Sget_select_type(space)
	if kind == C.H5S_SEL_NONE || rank <= 0 {
		return selection{Blocks: [][2][]int{}}, nil
	}
	var n C.hssize_t
	width := rank
	if kind == C.H5S_SEL_POINTS {
		n = C.H5Sget_select_elem_npoints(space)
	} else {
		n, width = C.H5Sget_select_hyper_nblocks(space), 2*rank
	}
	if n < 0 {
		return s, lastError()
	} else if n > C.hssize_t(elements.MaxSelected/width) {
		return s, fmt.Errorf("a region of %d parts is above the limit of %d indices", n, elements.MaxSelected)
	}
	flat := make([]C.hsize_t, int(n)*width+1)
	if kind == C.H5S_SEL_POINTS {
		err = check(C.H5Sget_select_elem_pointlist(space, 0, C.hsize_t(n), &flat[0]))
	} else {
		err = check(C.H5Sget_select_hyper_blocklist(space, 0, C.hsize_t(n), &flat[0]))
	}
	for part := range slices.Chunk(goDims(flat[:len(flat)-1]), width) {
		if kind == C.H5S_SEL_POINTS {
			s.Points = append(s.Points, part)
			continue
		}
		for i := rank; i < width; i++ {
			part[i]++
		}
		s.Blocks = append(s.Blocks, [2][]int{part[:rank], part[rank:]})
	}
	return s, err
}

// encodeReference sets raw, which is zero, to the reference ref.
func (f *file) encodeReference(raw []byte, ref string) error {
	if ref == driver.Dangling && len(raw) == objectReferenceSize {
		put(raw, nowhere)
	}
	if ref == "" || ref == driver.Dangling {
		return nil
	}
	path, region := driver.SplitReference(ref)
	target, err := f.follow(path)
	switch {
	case err != nil:
	case len(raw) == regionReferenceSize:
		err = f.encodeRegion(raw, target, region)
	case region != "":
		err = errors.New("an object reference cannot select a region")
	default:
		put(raw, target.addr)
	}
	if err != nil {
		return fmt.Errorf("reference to %s: %w", path, err)
	}
	return nil
}

// follow is find through soft links, since a reference can only hold an object.
func (f *file) follow(path string) (*object, error) {
	const maxLinks = 16 // as in libhdf5
	for range maxLinks {
		o, err := f.find(path)
		if !errors.Is(err, errIsLink) || lib.link._type != C.H5L_TYPE_SOFT {
			return o, err
		}
		link, err := f.describeLink(path, lib.link)
		if err != nil {
			return nil, err
		}
		path = link.Target
	}
	return nil, fmt.Errorf("more than %d soft links follow each other", maxLinks)
}

func (f *file) encodeRegion(raw []byte, target *object, region string) error {
	d, id, err := f.openDataset(target)
	if err != nil {
		return err
	}
	space := C.H5Dget_space(id)
	if space < 0 {
		return lastError()
	}
	defer C.H5Sclose(space)
	if region != "" {
		var s selection
		if err = json.Unmarshal([]byte(region), &s); err == nil {
			err = s.apply(space, len(d.shape))
		}
		if err != nil {
			return fmt.Errorf("region %.80s: %w", region, err)
		}
	}
	return check(C.H5Rcreate(pointer(raw), id, lib.text("."), C.H5R_DATASET_REGION, space))
}

var errPosition = errors.New("a position does not suit the dataset")

func (s selection) apply(space C.hid_t, rank int) error {
	suits := func(position []int) bool {
		_, err := dtype.Count(position, 0)
		return rank > 0 && len(position) == rank && err == nil
	}
	if len(s.Points) > 0 {
		if len(s.Blocks) > 0 || slices.ContainsFunc(s.Points, func(p []int) bool { return !suits(p) }) {
			return errPosition
		}
		return check(C.H5Sselect_elements(space, C.H5S_SELECT_SET, C.size_t(len(s.Points)), cDims(slices.Concat(s.Points...))))
	}
	err := check(C.H5Sselect_none(space))
	for i := 0; i < len(s.Blocks) && err == nil; i++ {
		start, count := s.Blocks[i][0], s.Blocks[i][1]
		for j := range min(len(start), len(count)) {
			count[j] -= start[j]
		}
		if !suits(start) || !suits(count) {
			return errPosition
		}
		ones := cDims(slices.Repeat([]int{1}, rank))
		err = check(C.H5Sselect_hyperslab(space, C.H5S_SELECT_OR, cDims(start), nil, ones, cDims(count)))
	}
	return err
}
