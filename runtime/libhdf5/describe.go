//go:build cgo && unix

package libhdf5

// #include "shim.h"
import "C"

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/contract"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/message"
	"github.com/hdmfgen/hdmfgen/runtime/internal/hdf5/reader"
)

func (f *file) Node(ctx context.Context, path string) (n *driver.Node, err error) {
	err = f.call(ctx, together, "describe", path, func() error {
		o, err := f.find(path)
		if errors.Is(err, errIsLink) {
			n, err = f.describeLink(path, lib.link)
		} else if err == nil {
			n, err = f.describe(o)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// linksTo returns how many hard links lead to o, and sets o.kind.
func (f *file) linksTo(o *object) (int, error) {
	id, err := f.handle(o)
	if err == nil {
		err = check(C.hg_object_info(id, &lib.object))
	}
	return int(lib.object.links), err
}

func (f *file) describe(o *object) (*driver.Node, error) {
	links, err := f.linksTo(o)
	if err != nil {
		return nil, err
	}
	n := &driver.Node{Kind: o.kind}
	if links > 1 {
		n.ID = strconv.FormatUint(uint64(o.addr), 10)
	}
	switch o.kind {
	case driver.Dataset:
		d, err := f.datasetOf(o)
		if err != nil {
			return nil, err
		}
		n.Type, n.Shape, n.Null, n.Storage = d.typ, d.shape, d.null, d.storage
	case driver.NamedType:
		e, err := f.stock.elementOf(o.id) // which linksTo has opened
		if err != nil {
			return nil, err
		}
		n.Type = e.typ
	}
	n.Attrs, err = f.attrs(o)
	return n, err
}

// LinkText implements rules.HDF5File.
func (f *file) LinkText(ctx context.Context, path string) (text string, err error) {
	err = f.call(ctx, together, "describe", path, func() error {
		if _, err := f.find(path); !errors.Is(err, errIsLink) || lib.link._type != C.H5L_TYPE_SOFT {
			return errors.New("it is no soft link")
		}
		value, err := f.linkValue(path, lib.link)
		text, _, _ = strings.Cut(string(value), "\x00")
		return err
	})
	return text, err
}

func (f *file) linkValue(at string, link C.hg_link) ([]byte, error) {
	s, err := f.slot(at)
	if err != nil {
		return nil, err
	}
	value := make([]byte, link.size+1)
	return value, check(C.H5Lget_val(s.id, s.cName, pointer(value), link.size, C.H5P_DEFAULT))
}

func (f *file) describeLink(at string, link C.hg_link) (*driver.Node, error) {
	value, err := f.linkValue(at, link)
	if err != nil {
		return nil, err
	}
	l := message.Link{Kind: message.LinkKind(link._type)}
	l.Target, _, _ = strings.Cut(string(value), "\x00")
	if l.Kind == message.External { // a byte of flags comes before the two names
		var rest string
		l.File, rest, _ = strings.Cut(string(value[1:]), "\x00")
		l.Target, _, _ = strings.Cut(rest, "\x00")
	}
	return reader.LinkNode(at, l)
}

func (f *file) List(ctx context.Context, path string) (names []string, err error) {
	err = f.call(ctx, together, "list", path, func() error {
		o, err := f.find(path)
		if err == nil {
			err = f.identify(o)
		}
		if err != nil {
			return err
		}
		if o.kind != driver.Group {
			return contract.ErrNotGroup
		}
		members, _, err := f.links(o, false)
		names = make([]string, len(members))
		for i, m := range members {
			names[i] = m.name
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// StoredSize leaves out the characters of variable-length strings, which HDF5
// keeps in heaps that all objects share.
func (f *file) StoredSize(ctx context.Context, path string) (size int64, err error) {
	err = f.run(ctx, together, "measure", path, func() error {
		v, err := f.view(path)
		if err == nil {
			err = v.flush(ctx)
		}
		if err != nil {
			return err
		}
		return v.locked(func(id C.hid_t) error {
			size = int64(C.H5Dget_storage_size(id))
			return nil
		})
	})
	return size, err
}
