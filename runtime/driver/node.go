package driver

import "github.com/hdmfgen/hdmfgen/runtime/dtype"

// Kind says what a Node is.
type Kind uint8

// The kinds of Node.
const (
	Group Kind = iota + 1
	Dataset
	SoftLink     // leads to the absolute path Target
	ExternalLink // leads to Target in the file TargetFile
	HardLink     // only for Make: a second name for the object at Target
	NamedType    // an HDF5 committed datatype, with Type and Attrs
)

// Node describes one object of a file.
type Node struct {
	Kind Kind
	// Attrs are the attributes, in no set order.
	Attrs []Attr
	// ID is set on an object that has several hard links, and is the same
	// under each of its names.
	ID string

	// Type, Shape and Storage describe a dataset. A scalar has no Shape.
	Type    dtype.Type
	Shape   []int
	Storage Storage
	// Null marks HDF5's null dataspace, which has neither shape nor elements.
	Null bool

	// Target and TargetFile say where a link leads.
	Target     string
	TargetFile string
}

// Attr returns the attribute of that name, or nil.
func (n *Node) Attr(name string) *Attr {
	for i := range n.Attrs {
		if n.Attrs[i].Name == name {
			return &n.Attrs[i]
		}
	}
	return nil
}

// Text returns the value of an attribute that is one string, or else "".
func (n *Node) Text(name string) string {
	if a := n.Attr(name); a != nil && len(a.Data.Strings) == 1 && a.Type.Kind != dtype.Reference {
		return a.Data.Strings[0]
	}
	return ""
}

// Attr is an attribute with its value. One whose Type is [dtype.Other] has no
// Data, and writing it is an error.
type Attr struct {
	Name  string
	Type  dtype.Type
	Shape []int
	Data  Data
	// Null marks HDF5's null dataspace.
	Null bool
	// Widthless marks numbers whose exact type the file does not record, as in
	// JSON. Type is then int64, uint64 or float64, whichever holds them.
	Widthless bool
	// JSON marks one string that spells a JSON value which is no array of one
	// type, such as an object. A backend that keeps JSON stores that value.
	JSON bool
	// Large lets bytes pass the limit of 64 KiB that HDF5 files keep for the sake
	// of other tools. It is set on what another writer has stored past that.
	Large bool
}

// Unlimited is the maximum length of a dimension that can grow without end.
const Unlimited = -1

// Names for Storage.Compression. A driver may report others.
const (
	DefaultCompression = ""     // the backend's choice: none in HDF5, zstd in Zarr
	NoCompression      = "none" // what Node reports for uncompressed contents
	Gzip               = "gzip"
	Zstd               = "zstd"
)

// Storage says how a dataset's contents are laid out. The zero value leaves
// every choice to the backend. Make refuses what the backend cannot do.
type Storage struct {
	// Chunks is the shape of a chunk. Where it is nil and the other fields call
	// for chunks, the backend picks a shape of about 1 MiB.
	Chunks []int
	// MaxShape bounds Resize. It is nil for a dataset of fixed shape.
	MaxShape []int
	// Compression names the compressor and Level its effort, 0 for its default.
	Compression string
	Level       int
	// Shuffle groups the bytes of the elements by significance first.
	Shuffle bool
	// Checksum guards each chunk with the backend's checksum.
	Checksum bool
	// Fill is one element of a plain type that stands for unwritten ones. Nil
	// means zero.
	Fill []byte
	// FillData is that element for a type with strings or sequences, and no references.
	// A backend that has no place for it ignores it, and then reports none.
	FillData *Data
	// AsText says that a dataset of ASCII or fixed-length byte strings holds text.
	// Zarr's other readers decode no bytes, so it stores them as it does text, and
	// still reports their own type. Other backends ignore it.
	AsText bool
	// Native is the reporting backend's own full account, such as HDF5's filter
	// list. Make of the same backend prefers it to Compression, Level, Shuffle
	// and Checksum, and other backends ignore it.
	Native any
}
