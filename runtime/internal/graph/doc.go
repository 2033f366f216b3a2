// Package graph ties the structs of generated bindings to the objects of a file.
// It gives them identity, and reads them on demand.
//
// A [File] has one [Entry] for each name in it that has been asked for. Reading
// an entry as an object decodes its members into a [Record], one value for each
// field of the struct, from which the generated HDMFRead method fills the struct.
// The entry keeps the record. To learn what has changed since, [Writer.Capture] runs the
// generated HDMFWrite method against it.
package graph
