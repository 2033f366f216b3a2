package save

import (
	"context"
	"fmt"
	"io/fs"
	pathpkg "path"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
)

// A plan is a driver.Reader of the file to be, so that the validator can check it.

// at returns the draft at path or, if the plan leaves that as it is stored, the
// path in the file.
func (p *plan) at(path string) (d *draft, stored string, err error) {
	d = p.nearest(path)
	outer := d.path
	next, _, _ := strings.Cut(strings.TrimPrefix(path[len(outer):], "/"), "/")
	switch {
	case d.node.Kind == driver.HardLink:
		return p.at(pathpkg.Join(d.target.path, path[len(outer):]))
	case outer == path:
		return d, "", nil
	case d.partial && d.find(next) < 0:
		return nil, path, nil
	}
	return nil, "", fmt.Errorf("%s: %w", path, fs.ErrNotExist)
}

// Node implements driver.Reader.
func (p *plan) Node(ctx context.Context, path string) (*driver.Node, error) {
	switch d, stored, err := p.at(path); {
	case err != nil:
		return nil, err
	case d == nil:
		return p.file.Node(ctx, stored)
	case d.aliased:
		n := d.node
		n.ID = "plan " + d.path
		return &n, nil
	default:
		return &d.node, nil
	}
}

// List implements driver.Reader.
func (p *plan) List(ctx context.Context, path string) ([]string, error) {
	switch d, stored, err := p.at(path); {
	case err != nil:
		return nil, err
	case d == nil:
		return p.file.List(ctx, stored)
	default:
		return d.names(ctx)
	}
}

// Read implements driver.Reader.
func (p *plan) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	switch d, stored, err := p.at(path); {
	case err != nil:
		return err
	case d == nil:
		return p.file.Read(ctx, stored, box, dst)
	case d.contents == nil:
		return d.from.Contents().Read(ctx, box, dst)
	default:
		return d.contents.ReadAs(ctx, box, dst, d.node.Type)
	}
}
