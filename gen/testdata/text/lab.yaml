groups:
- data_type_def: "T struct{}; func init() { panic(0) }; type U"
  doc: "*/ func init() { panic(1) } /*\n//go:generate touch type\n\ngo:embed x\n\n# Heading\n\nDeprecated: no\n\n\tindented\r//line a.go:1\e[2J\uFEFF\u202E\0"
  attributes:
  - name: "a` + \"b\\"
    dtype: text
    doc: "//export Foo"
    default_value: "\"} + panic(2) + `\n//go:generate touch value"
  datasets:
  - name: d
    dtype: int
    dims: ["n\n//go:generate touch dims"]
    shape: [null]
    doc: "nolint:all"
