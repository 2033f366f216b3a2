# hdmf-schema-language=2.0.2
namespaces:
- name: lab
  version: 1.0.0
  doc: What a small lab records in one session.
  author: [The hdmfgen authors]
  contact: [lab@example.com]
  schema:
  - source: types.yaml
