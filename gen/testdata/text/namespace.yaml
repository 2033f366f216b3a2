namespaces:
- name: ..\..\evil
  version: "1 +build ignore"
  doc: "x\n\n//go:build ignore\n\n+build ignore"
  author: ["A\n//go:generate touch author"]
  schema: [{source: lab.yaml}]
