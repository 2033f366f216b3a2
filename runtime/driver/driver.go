// Package driver is the contract between the runtime and a storage backend.
// Programs that only read and write files use package hdmf instead.
//
// Objects are addressed by clean absolute paths, such as "/" or
// "/acquisition/raw". The caller guarantees that only the last element of a
// path can be a soft or external link; a driver never follows one.
//
// Every method is safe for concurrent use, gives up with the context's error
// once that is done, and names the object's path in its errors. A missing
// object matches [io/fs.ErrNotExist], a name in use [io/fs.ErrExist], a change
// to a file opened for reading [io/fs.ErrPermission], use after Close
// [io/fs.ErrClosed], and whatever the backend cannot do
// [errors.ErrUnsupported].
//
// These interfaces never gain methods. New abilities are optional interfaces.
package driver

import "context"

// Location is a place where a file is, or will be. Making one does no I/O.
type Location interface {
	// Open opens the existing file for reading.
	Open(ctx context.Context) (File, error)
	// Update opens the existing file for reading and writing.
	Update(ctx context.Context) (File, error)
	// Create starts a file that holds only its root group. It takes the place
	// of whatever file is there at the first Flush, and not before: closed
	// earlier, it leaves no trace.
	Create(ctx context.Context) (File, error)
	// String names the place in messages.
	String() string
}

// WriteOptions are a writer's choices that only a backend can carry out.
type WriteOptions struct {
	// KeepExisting makes Create, or else the first Flush, fail with an error that
	// matches [io/fs.ErrExist] rather than take the place of a file. Of several
	// writers that create one file at once, at most one succeeds.
	KeepExisting bool
	// NoSync lets Flush return before its changes have reached the device.
	NoSync bool
}

// Configurable is a Location that takes WriteOptions.
type Configurable interface {
	// With returns the same place, whose Create and Update follow o.
	With(o WriteOptions) Location
}

// Reader is the read side of a file.
type Reader interface {
	// Node describes the object at path, attributes included. Its cost does not
	// grow with a group's members or a dataset's contents. The caller does not
	// change the result, and the driver does not change it later.
	Node(ctx context.Context, path string) (*Node, error)
	// List returns the names in the group at path, sorted bytewise.
	List(ctx context.Context, path string) ([]string, error)
	// Read reads the part box of the dataset at path into dst, which the
	// caller has sized as [NewData] does. A box outside the shape is an error.
	Read(ctx context.Context, path string, box Box, dst Data) error
}

// File is an open file. Its reads see its own writes, flushed or not. It keeps
// no Data passed to Write once that returns.
//
// The caller guarantees that an object's parent exists before the object is
// made, and that the target of a reference exists before the reference is
// written.
type File interface {
	Reader
	// Make creates the group, dataset or link that n describes, with its
	// attributes. A new dataset holds its fill value. A backend that lacks
	// hard links stores a soft link, and one that lacks a kind of string stores
	// another that holds the same text.
	Make(ctx context.Context, path string, n *Node) error
	// SetAttrs adds attributes to a group or dataset, or replaces them.
	SetAttrs(ctx context.Context, path string, attrs []Attr) error
	// RemoveAttr removes one attribute.
	RemoveAttr(ctx context.Context, path, name string) error
	// Write stores src in the part box of the dataset at path.
	Write(ctx context.Context, path string, box Box, src Data) error
	// Resize changes the shape of a dataset, within its Storage.MaxShape.
	Resize(ctx context.Context, path string, shape []int) error
	// Move renames an object without copying its contents where the backend
	// can. The caller rewrites the links and references that lead to it.
	Move(ctx context.Context, from, to string) error
	// Remove removes a link, a dataset, or a group with all that is in it.
	Remove(ctx context.Context, path string) error
	// Flush makes every change so far outlive the process.
	Flush(ctx context.Context) error
	// Close releases the file without flushing. As far as the backend can, it
	// leaves the file as the last Flush did. A second Close does nothing.
	Close() error
}

// Copier is a File that can take over a dataset without decoding it.
type Copier interface {
	// CopyContents fills the new dataset at path, made from the very Node that
	// src gave for srcPath, and reports each batch of decoded bytes to
	// progress. Where it has no such short cut it does nothing and returns
	// [errors.ErrUnsupported].
	CopyContents(ctx context.Context, path string, src Reader, srcPath string, progress func(bytes int64)) error
}

// Sizer is a Reader that knows how much room a dataset takes.
type Sizer interface {
	// StoredSize returns the bytes that the contents occupy, after compression.
	StoredSize(ctx context.Context, path string) (int64, error)
}

// Auditor is a Reader whose file keeps a record of what it should hold, and so
// can tell of losses that reading would pass over in silence.
type Auditor interface {
	// Audit returns the objects that are lost. With contents it also returns
	// lost parts of the datasets that have been read.
	Audit(ctx context.Context, contents bool) ([]Loss, error)
}

// Loss is something that a file should have, and a reader does not find.
type Loss struct {
	Path, Message string
	// Doubtful is set if another tool may have left it out on purpose.
	Doubtful bool
}
