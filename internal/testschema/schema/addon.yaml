# hdmf-schema-language=2.0.2
groups:
- data_type_def: Tuned
  data_type_inc: Series
  doc: A subtype from another package.
  attributes:
  - {name: frequency, dtype: float64, doc: A number.}
  - {name: source, dtype: {target_type: Device, reftype: object}, required: false, doc: A reference.}
  datasets:
  - {name: harmonics, dtype: float64, shape: [null], quantity: '?', doc: An array.}
