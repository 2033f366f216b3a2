namespaces:
- name: ndx-awkward
  version: 0.1.0
  doc: Types that strain the classes which PyNWB makes for an extension.
  author: [hdmfgen]
  contact: [nobody@example.com]
  schema:
  - namespace: core
  - source: ndx-awkward.extensions.yaml
  - source: ndx-awkward.language3.yaml
