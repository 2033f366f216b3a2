// Package testschema holds the schemas that the runtime's tests use, and their
// bindings. The tables in tables.yaml have the names and layout of
// hdmf-common's, which is all that package table goes by.
package testschema

//go:generate go run ../../cmd/hdmfgen generate -q -o gen schema/namespace.yaml
