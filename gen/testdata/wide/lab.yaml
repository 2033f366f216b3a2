groups:
- data_type_def: Numbers
  doc: d
  attributes:
  - {name: signed, dtype: int8, doc: d}
  - {name: unsigned, dtype: uint16, doc: d}
  - {name: real, dtype: float32, doc: d}
  - {name: pinned, dtype: int16, dtype_numpy: '<i2', doc: d}
- data_type_def: Narrowed
  data_type_inc: Numbers
  doc: A wide field holds any wider refinement.
  attributes:
  - {name: signed, dtype: int32, doc: d}
