// Package hdmf reads and writes the structs that hdmfgen generates.
//
// [Write] stores a tree of objects as a file. [Open] and [Get] read one, an
// object at a time. [Create] and [Update] keep a file open, to append to its
// arrays and to [File.Save] changes. Each takes a [Location] from a backend:
// hdf5.File, zarr.Dir, zarr.URL or memory.New.
//
// Scalars and named members are plain fields. The contents of an [Array] or
// [Blob] and the entries of a [Set] are read only when asked for, so their
// file must stay open until then.
//
// Links and references are ordinary Go values. An object or array that is
// placed twice is stored once, where it was read or else at its first place in
// the schema's order, and linked to elsewhere.
//
// Files, arrays, blobs and sets are safe for concurrent use. The other fields
// of a struct need the caller's own lock, to be held during a Save too.
package hdmf
