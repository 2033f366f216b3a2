// Package doctest holds the test that keeps README.md and the pages under docs
// true. Each page gets a new module and a shell (see package downstream), and
// its code blocks are taken in order:
//
//   - A block of the language sh is run, and must succeed.
//   - A block of the language console has commands after "$ ", each followed by
//     its output. "..." stands for any text, or alone on a line for any lines.
//     A command may fail only if some of its output is shown.
//   - A block after <!-- file: NAME --> is written to that file. Go files must
//     compile by the end of the page.
//   - A block after <!-- from: PATH --> must be an excerpt of that file of the
//     repository, apart from indentation and blank lines.
//   - A block after <!-- tested: TestName --> is left to that test.
//   - Blocks of the languages text and mermaid are not code.
//
// Any other block is an error, as is a relative link that leads nowhere. To
// test one page:
//
//	go test ./internal/doctest -run 'TestPages/zarr.md'
package doctest
