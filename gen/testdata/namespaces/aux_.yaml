groups:
- data_type_def: Device
  data_type_inc: Data
  doc: Named like its own ancestor.
  attributes:
  - {name: built, dtype: isodatetime, doc: d}
- data_type_def: Camera
  data_type_inc: Device
  doc: d
  datasets:
  - {name: data, dtype: binary, doc: d}
