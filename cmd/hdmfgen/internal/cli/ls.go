package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hdmfgen/hdmfgen/runtime/dtype/dtypejson"

	"github.com/spf13/cobra"

	"github.com/hdmfgen/hdmfgen/internal/render"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/dtype"
	"github.com/hdmfgen/hdmfgen/runtime/filetree"
)

func lsCommand() *cobra.Command {
	var l lister
	format := "text"
	cmd := &cobra.Command{
		Use:   "ls [flags] FILE [PATH]",
		Short: "Show the tree of a data file",
		Long: `Ls shows the objects in an HDF5 file, a Zarr folder or a URL of either, with their
types, shapes, sizes, storage and link targets. It reads no dataset's contents.
The cached schema is shown as one line, unless PATH leads into it.`,
		Example: `  hdmfgen ls session.nwb
  hdmfgen ls --attributes session.nwb /acquisition/raw
  hdmfgen ls --depth 1 --format json session.nwb.zarr`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if l.depth < 0 {
				return usagef("--depth cannot be negative")
			}
			if !cmd.Flags().Changed("depth") {
				l.depth = -1
			}
			at := l.location(args[0])
			file, err := at.Open(cmd.Context())
			if err != nil {
				return err
			}
			defer file.Close()
			top, err := l.list(cmd.Context(), file, append(args, "/")[1])
			if err != nil {
				return fmt.Errorf("%s: %w", at, err)
			}
			if format == "json" {
				err = printJSON(cmd.OutOrStdout(), top)
			} else {
				err = printTree(cmd.OutOrStdout(), top)
			}
			if err == nil && l.failure != nil {
				err = fmt.Errorf("%s: %w", at, l.failure)
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&l.attributes, "attributes", "a", false, "show attributes and their values")
	cmd.Flags().IntVarP(&l.depth, "depth", "L", 0, "go only `N` levels down")
	addChoice(cmd, &format, "format", "how to show it", "text", "json")
	l.addFlag(cmd)
	return cmd
}

// listed is one object or attribute, as JSON gives it.
type listed struct {
	Name      string `json:"name"`
	Path      string `json:"path,omitempty"`
	Kind      string `json:"kind"`
	Type      string `json:"type,omitempty"`
	Namespace string `json:"namespace,omitempty"`

	DType       string `json:"dtype,omitempty"`
	DTypeNumpy  any    `json:"dtype_numpy,omitempty"`
	DTypeZarrV3 any    `json:"dtype_zarr_v3,omitempty"`
	Shape       []int  `json:"shape,omitzero"`
	Bytes       *int64 `json:"bytes,omitempty"`
	StoredBytes *int64 `json:"stored_bytes,omitempty"`
	Chunks      []int  `json:"chunks,omitempty"`
	MaxShape    []int  `json:"max_shape,omitempty"`
	Compression string `json:"compression,omitempty"`
	Level       int    `json:"level,omitempty"`
	Shuffle     bool   `json:"shuffle,omitempty"`
	Checksum    bool   `json:"checksum,omitempty"`

	Target     string `json:"target,omitempty"`
	TargetFile string `json:"target_file,omitempty"`
	Dangling   bool   `json:"dangling,omitempty"`

	Value        json.RawMessage   `json:"value,omitempty"`
	CachedSchema map[string]string `json:"cached_schema,omitempty"`
	Error        string            `json:"error,omitempty"`
	Attributes   []*listed         `json:"attributes,omitempty"`
	Members      []*listed         `json:"members,omitempty"`
}

type lister struct {
	locator
	attributes bool
	depth      int // -1 for no limit

	r, links  driver.Reader
	cachePath string
	firstName map[string]string // by the ID of an object with several names
	failure   error             // the first object that could not be read
}

func (l *lister) list(ctx context.Context, r driver.Reader, path string) (*listed, error) {
	l.r, l.links, l.firstName = r, filetree.Cached(r), map[string]string{}
	realPath, _, err := findObject(ctx, l.links, path)
	if external, ok := errors.AsType[*filetree.ExternalError](err); ok && external.Link == "/"+strings.Trim(path, "/") {
		realPath, err = external.Link, nil
	}
	if err != nil {
		return nil, err
	}
	if cache, _ := filetree.SchemaGroup(ctx, l.links); cache != realPath {
		l.cachePath = cache
	}
	return l.object(ctx, realPath, l.depth), ctx.Err()
}

// object describes what is at path, with depth levels of members.
func (l *lister) object(ctx context.Context, path string, depth int) *listed {
	_, name := filetree.Split(path)
	e := &listed{Name: cmp.Or(name, "/"), Path: path, Kind: "unreadable"}
	n, err := l.r.Node(ctx, path)
	if err == nil {
		err = l.describe(ctx, e, n, depth)
	}
	if err != nil {
		e.Error, l.failure = err.Error(), cmp.Or(l.failure, err)
	}
	return e
}

func (l *lister) describe(ctx context.Context, e *listed, n *driver.Node, depth int) (err error) {
	if first, ok := l.firstName[n.ID]; ok {
		e.Kind, e.Target = "hard_link", first
		return nil
	} else if n.ID != "" {
		l.firstName[n.ID] = e.Path
	}
	e.Type, e.Namespace = cmp.Or(n.Text("neurodata_type"), n.Text("data_type")), n.Text("namespace")
	if l.attributes {
		e.Attributes = listAttributes(n)
	}
	switch n.Kind {
	case driver.SoftLink:
		_, _, err := filetree.Resolve(ctx, l.links, e.Path)
		e.Kind, e.Target = "soft_link", n.Target
		e.Dangling = errors.Is(err, fs.ErrNotExist) || errors.Is(err, filetree.ErrCycle)
	case driver.ExternalLink:
		e.Kind, e.Target, e.TargetFile = "external_link", n.Target, n.TargetFile
	case driver.NamedType:
		e.Kind = "datatype"
		e.setType(n.Type)
	case driver.Dataset:
		e.Kind = "dataset"
		l.dataset(ctx, e, n)
	default:
		e.Kind = "group"
		if e.Path == l.cachePath {
			e.CachedSchema, err = filetree.SchemaVersions(ctx, l.links)
		} else if depth != 0 {
			err = l.members(ctx, e, depth-1)
		}
	}
	return err
}

func (l *lister) members(ctx context.Context, e *listed, depth int) error {
	names, err := l.r.List(ctx, e.Path)
	for _, name := range names {
		if ctx.Err() != nil {
			break
		}
		e.Members = append(e.Members, l.object(ctx, filetree.Join(e.Path, name), depth))
	}
	return err
}

func (l *lister) dataset(ctx context.Context, e *listed, n *driver.Node) {
	e.setType(n.Type)
	if n.Null {
		return
	}
	s := n.Storage
	e.Shape, e.Chunks, e.MaxShape = append([]int{}, n.Shape...), s.Chunks, s.MaxShape
	e.Level, e.Shuffle, e.Checksum = s.Level, s.Shuffle, s.Checksum
	if s.Compression != driver.NoCompression {
		e.Compression = s.Compression
	}
	size := n.Type.ItemSize()
	if _, err := dtype.Count(n.Shape, max(size, 1)); size == 0 || err != nil {
		return
	}
	e.Bytes = new(filetree.Size(n))
	// Finding the stored size lists every chunk, so do it only where compression
	// makes it differ.
	if sizer, ok := l.r.(driver.Sizer); ok && e.Compression != "" {
		if stored, err := sizer.StoredSize(ctx, e.Path); err == nil {
			e.StoredBytes = &stored
		}
	}
}

func (e *listed) setType(t dtype.Type) {
	e.DType, e.DTypeNumpy = t.String(), dtypejson.Descr(t)
	if v3, ok := t.ZarrV3(); ok {
		e.DTypeZarrV3 = v3
	}
}

func listAttributes(n *driver.Node) []*listed {
	list := make([]*listed, len(n.Attrs))
	for i, a := range n.Attrs {
		e := &listed{Name: a.Name, Kind: "attribute"}
		if a.Widthless {
			e.DType = "number"
		} else {
			e.setType(a.Type)
		}
		if !a.Null {
			e.Shape = append([]int{}, a.Shape...)
		}
		if !a.Null && !a.Type.Contains(dtype.Other) {
			if a.Type.Kind == dtype.Opaque && a.Type.Size == 1 && len(a.Shape) == 1 {
				a.Type.Size, a.Shape = a.Shape[0], nil // one blob
			}
			e.Value = render.AppendJSONList(nil, &a.Type, a.Data, a.Shape)
		}
		list[i] = e
	}
	slices.SortFunc(list, func(a, b *listed) int { return strings.Compare(a.Name, b.Name) })
	return list
}
