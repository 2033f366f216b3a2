# hdmf-schema-language=2.0.2
namespaces:
- name: ndx-video
  version: 0.1.0
  doc: Encoded video inside an NWB file.
  author: [The hdmfgen authors]
  contact: [video@example.com]
  schema:
  - namespace: core
  - source: ndx-video.extensions.yaml
