// Package release holds the tests of the project as a whole: that what past
// releases made still works, that imports run one way, and that the README's
// first steps work in an empty folder.
package release
