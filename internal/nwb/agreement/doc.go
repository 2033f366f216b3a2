// Package agreement tests that a write is refused for PyNWB's sake exactly when
// PyNWB cannot open, validate or show the file. It has nothing but tests.
package agreement
