# hdmf-schema-language=2.0.2
# Made by hdmfgen bluesky import.
namespaces:
- name: "scan"
  version: 0.1.0
  doc: The event streams of a Bluesky run.
  author:
  - unknown
  contact:
  - unknown
  schema:
  - source: streams.yaml
