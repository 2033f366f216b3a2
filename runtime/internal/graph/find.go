package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

// DeadEnd is the error for a path that does not lead to an object.
type DeadEnd struct {
	// Rule names the kind of dead end for a list of problems.
	Rule string
	Err  error
}

func (d *DeadEnd) Error() string { return d.Err.Error() }

func (d *DeadEnd) Unwrap() error { return d.Err }

// NotFound returns an error that matches fs.ErrNotExist, without that one's
// words about a file: the file is there, and something in it is not.
func NotFound(format string, args ...any) error { return notFound(fmt.Sprintf(format, args...)) }

type notFound string

func (n notFound) Error() string { return string(n) }

func (notFound) Unwrap() error { return fs.ErrNotExist }

// Target returns the one entry of the object that e is or leads to.
func (e *Entry) Target(ctx context.Context) (*Entry, error) {
	if e.IsLink() {
		return e.File.Find(ctx, e.Path())
	}
	return e.original(), nil
}

// original returns e or, of several hard links, the one that stands for them all.
func (e *Entry) original() *Entry {
	e.File.tree.Lock()
	defer e.File.tree.Unlock()
	return e.first
}

// Find returns the entry of the object that an absolute path leads to, which may
// be in a linked file.
func (f *File) Find(ctx context.Context, path string) (*Entry, error) {
	for range filetree.MaxLinks {
		resolved, _, err := filetree.Resolve(ctx, f, path)
		link, leaves := errors.AsType[*filetree.ExternalError](err)
		switch {
		case err == nil:
			return f.entry(ctx, resolved)
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, filetree.ErrCycle):
			return nil, &DeadEnd{ruleDangling, err}
		case !leaves:
			return nil, err
		}
		f, err = f.linkedFile(ctx, link.File)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, &DeadEnd{RuleExternal, fmt.Errorf("%s leads to %q in the file %q: %w", link.Link, link.Target, link.File, err)}
		}
		path = link.Target
	}
	return nil, &DeadEnd{ruleDangling, fmt.Errorf("%s is part of a cycle of external links", path)}
}

// entry returns the entry at a path with no soft link before its last name.
func (f *File) entry(ctx context.Context, path string) (*Entry, error) {
	e := f.root
	for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' }) {
		child, err := e.Child(ctx, name)
		if err != nil {
			return nil, err
		} else if child == nil {
			return nil, NotFound("%s has no %q", e.Path(), name)
		}
		e = child.original()
	}
	return e, nil
}

// Node implements driver.Reader, and asks the backend for each node only once.
func (f *File) Node(ctx context.Context, path string) (*driver.Node, error) {
	e, err := f.entry(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.Node(), nil
}

// List implements driver.Reader.
func (f *File) List(ctx context.Context, path string) ([]string, error) {
	e, err := f.entry(ctx, path)
	if err != nil {
		return nil, err
	}
	return e.Names(ctx)
}

// Read implements driver.Reader.
func (f *File) Read(ctx context.Context, path string, box driver.Box, dst driver.Data) error {
	return f.Driver.Read(ctx, path, box, dst)
}
