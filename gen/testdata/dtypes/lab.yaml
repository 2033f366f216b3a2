datasets:
- {data_type_def: Trace, doc: d, dtype: uint16, shape: [null]}
- {data_type_def: Label, doc: d, dtype: text}
- {data_type_def: Anything, doc: d}
- {data_type_def: Clip, data_type_inc: Anything, doc: d, dtype: binary}
- data_type_def: Points
  data_type_inc: Anything
  doc: d
  shape: [null]
  dtype:
  - {name: x, dtype: float32, doc: d}
  - {name: source_id, dtype: {target_type: Trace, reftype: object}, doc: d}
groups:
- data_type_def: Scalars
  doc: d
  attributes:
  - {name: int8, dtype: int8, doc: d}
  - {name: short, dtype: short, doc: d}
  - {name: int, dtype: int, doc: d}
  - {name: long, dtype: long, doc: d}
  - {name: uint64, dtype: uint64, doc: d, default_value: 18446744073709551615}
  - {name: float, dtype: float, doc: d, default_value: .nan}
  - {name: double, dtype: double, doc: d, value: -.inf}
  - {name: big, dtype: int64, doc: d, value: 5000000000, required: false}
  - {name: bool, dtype: bool, doc: d, required: false}
  - {name: ascii, dtype: ascii, doc: d}
  - {name: date, dtype: isodatetime, doc: d}
  - {name: number, dtype: numeric, doc: d}
  - {name: bytes, dtype: binary, doc: d}
  - {name: trace, dtype: {target_type: Trace, reftype: object}, doc: d, required: false}
- data_type_def: Arrays
  doc: d
  attributes:
  - {name: list, dtype: float64, shape: [[2], [3]], doc: d, default_value: [0.5, -0.0]}
  - {name: grid, dtype: int8, shape: [2, 2], doc: d}
  datasets:
  - {name: names, dtype: text, shape: [null], doc: d}
  - {name: traces, dtype: {target_type: Trace, reftype: object}, shape: [null], doc: d}
  - {name: stream, dtype: binary, shape: [null], doc: d}
  - {name: untyped, doc: d}
  - name: pair
    doc: d
    dtype:
    - {name: when, dtype: isodatetime, doc: d}
    - {name: digest, dtype: binary, dtype_numpy: '|V16', doc: d}
- data_type_def: Pinned
  doc: d
  datasets:
  - {name: big_endian, dtype: float32, dtype_numpy: '>f4', doc: d}
  - {name: wider, dtype: int16, dtype_numpy: '<i8', doc: d}
  - {name: half, dtype_numpy: '<f2', shape: [null], doc: d}
  - {name: phasor, dtype_numpy: '<c16', doc: d}
  - {name: code, dtype: text, dtype_numpy: '|S8', doc: d}
  - {name: stamps, dtype_numpy: '<M8[ns]', shape: [null], doc: d}
  - {name: span, dtype_numpy: '<m8[s]', doc: d}
  - {name: uuid, dtype: binary, dtype_numpy: '|V16', doc: d}
  - {name: blob, dtype: binary, dtype_numpy: '|V1', shape: [null], doc: d}
  - {name: record, dtype_numpy: [[a, '<u2'], [b, '>f8']], shape: [null], doc: d}
