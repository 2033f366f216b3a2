groups:
- data_type_def: Device
  doc: d
  datasets:
  - {name: data, doc: d}
