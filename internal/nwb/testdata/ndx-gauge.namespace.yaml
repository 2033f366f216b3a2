namespaces:
- name: ndx-gauge
  version: 0.1.0
  doc: An extension with a float32 in each kind of place.
  author: [The hdmfgen authors]
  contact: [gauge@example.com]
  schema:
  - namespace: core
  - source: ndx-gauge.extensions.yaml
