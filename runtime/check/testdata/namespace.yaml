namespaces:
- name: hdmf-common
  doc: A stand-in with just the types that the rules on tables go by.
  version: 0.0.1
  schema:
  - source: tables.yaml
- name: lab
  doc: One member for each rule.
  version: 1.0.0
  schema:
  - namespace: hdmf-common
  - source: lab.yaml
