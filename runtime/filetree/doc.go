// Package filetree works on a file as a plain tree of groups and datasets, with
// no bindings: it follows links, reads and copies a dataset in blocks, and
// reads the schema that the file caches.
package filetree
