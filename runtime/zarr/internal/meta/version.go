package meta

import (
	"bytes"
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/hdmfgen/hdmfgen/internal/pyjson"
	"github.com/hdmfgen/hdmfgen/runtime/driver"
	"github.com/hdmfgen/hdmfgen/runtime/internal/chunk"
	"github.com/hdmfgen/hdmfgen/runtime/internal/codec"
)

// Version is an array at one moment. It tells whether the chunks that are in
// the store later are still those of that array.
type Version struct {
	array *Array
	// Shape is the array's at that moment.
	Shape []int
	// identity differs between arrays that have had one path. Revision changes
	// when elements are overwritten, and not when more are appended.
	identity, Revision string
	// Digest is that of the only chunk of a small array of fixed shape, or "". A
	// chunk that has it is known to be of this version without another request.
	Digest string
	// Dense says that every chunk had been stored.
	Dense bool
}

// Version returns the zero Version for a group.
func (o *Object) Version() Version {
	if o.Array == nil {
		return Version{}
	}
	v := Version{array: o.Array, Shape: o.Array.Shape, Dense: o.hints[hintChunks] == o.chunkCount()}
	v.identity, _ = o.hints[hintIdentity].(string)
	v.Revision, _ = o.hints[hintRevision].(string)
	v.Digest, _ = o.hints[hintDigest].(string)
	return v
}

// Continues reports whether o is the array of v, perhaps grown or overwritten.
// It compares what the documents mean, since other tools spell them anew.
func (o *Object) Continues(v Version) bool {
	a, b := o.Array, v.array
	if a == nil || b == nil || o.Version().identity != v.identity || !within(v.Shape, a.Shape) {
		return false
	}
	sameCodec := func(x, y codec.Spec) bool { return x.ID() == y.ID() }
	sameShards := a.Shard == nil && b.Shard == nil || a.Shard != nil && b.Shard != nil && slices.Equal(a.Shard.Grid, b.Shard.Grid)
	return a.Stored.Equal(b.Stored) && a.encoding == b.encoding && sameShards && slices.EqualFunc(a.codecs, b.codecs, sameCodec) &&
		slices.Equal(a.Chunks, b.Chunks) && slices.Equal(a.order, b.order) && a.Key(a.Chunks) == b.Key(b.Chunks) &&
		bytes.Equal(a.Fill.Bytes, b.Fill.Bytes)
}

// SetIdentity tells an array from any that had its path before.
func (o *Object) SetIdentity(id string) { o.setHint(hintIdentity, id, true) }

// SetRevision records which elements an array has.
func (o *Object) SetRevision(v Version) {
	o.setHint(hintRevision, v.Revision, v.Revision != "")
	o.setHint(hintDigest, v.Digest, v.Digest != "")
}

// Digest returns "" for a stored chunk that is not small.
func Digest(stored []byte) string {
	if len(stored) > 64<<10 {
		return ""
	}
	hash := fnv.New64a()
	hash.Write(stored)
	return strconv.FormatUint(hash.Sum64(), 36)
}

// SetDense records whether every chunk of an array is stored. The hint is their
// number, so that it lapses when another tool resizes the array.
func (o *Object) SetDense(dense bool) {
	o.setHint(hintChunks, o.chunkCount(), dense && o.chunkCount() > 0)
}

func (o *Object) chunkCount() int64 {
	return int64(chunk.Covering(o.Array.Chunks, driver.Whole(o.Array.Shape)).Len())
}

func (o *Object) setHint(key string, value any, present bool) {
	if present {
		o.hints[key] = value
	} else {
		delete(o.hints, key)
	}
}

// SameAs reports whether two objects have the same shape, attributes and links.
func (o *Object) SameAs(other *Object) bool {
	spell := func(o *Object) string {
		links := map[string]any{}
		for name, link := range o.links {
			links[name] = link
		}
		return string(pyjson.Append(nil, []any{o.fields["shape"], o.attrs, links}))
	}
	return spell(o) == spell(other)
}

// HasAttrs reports whether a document of attributes holds any.
func HasAttrs(document []byte) bool {
	attrs, _ := parseObject(document)
	return len(attrs) > 0
}
