# hdmf-schema-language=2.0.2
namespaces:
- name: hdmf-common
  version: 0.0.1
  doc: Just enough of a table to test with.
  schema:
  - source: tables.yaml
- name: kit
  version: 1.0.0
  doc: A little of everything that the language can say.
  schema:
  - namespace: hdmf-common
  - source: kit.yaml
- name: addon
  version: 1.0.0
  doc: Types that a reader of kit alone does not know.
  schema:
  - namespace: kit
  - source: addon.yaml
- name: hdmf-experimental
  version: 0.0.1
  doc: Enumerated columns, which a reader of kit alone does not know either.
  schema:
  - namespace: hdmf-common
  - source: enums.yaml
