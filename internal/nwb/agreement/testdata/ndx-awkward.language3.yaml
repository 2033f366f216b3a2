# hdmf-schema-language 3.0.0
groups:
- neurodata_type_def: Unshaped
  neurodata_type_inc: NWBDataInterface
  doc: Members that may have any shape, and are scalars to hdmf.
  attributes:
  - {name: a_float, doc: d, dtype: float64, required: false}
  - {name: a_text, doc: d, dtype: text, required: false}
  datasets:
  - {name: d_float, doc: d, dtype: float64, quantity: '?'}
  - {name: d_text, doc: d, dtype: text, quantity: '?'}
  - {name: d_bytes, doc: d, dtype: binary, quantity: '?'}
