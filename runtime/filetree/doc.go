// Package filetree works on a file as a plain tree of groups and datasets, with
// no bindings: it follows links, reads a dataset in blocks, reads the schema
// that the file caches, and copies a file from any backend to any other.
package filetree
