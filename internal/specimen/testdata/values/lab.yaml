# hdmf-schema-language=3.0.0
datasets:
- {data_type_def: Constant, doc: d, dtype: int16, shape: scalar, value: 7}
- {data_type_def: Usual, doc: d, dtype: float32, shape: [null], default_value: [0.1, 0.2]}
- {data_type_def: Free, doc: d}
- {data_type_def: Count, doc: d, dtype: uint, shape: scalar}
groups:
- data_type_def: Fixed
  doc: d
  attributes:
  - {name: flag, dtype: bool, shape: scalar, value: true, doc: d}
  - {name: zero, dtype: int, shape: scalar, value: 0, doc: d}
  - {name: tenth, dtype: float32, shape: scalar, value: 0.1, doc: d}
  - {name: whole, dtype: float64, shape: scalar, value: 3, doc: d}
  - {name: number, dtype: numeric, shape: scalar, value: 2.5, doc: d}
  - {name: empty, dtype: text, shape: scalar, value: '', doc: d}
  - {name: code, dtype: ascii, shape: scalar, value: abc, doc: d}
  - {name: date, dtype: isodatetime, shape: scalar, value: '2020-01-02T03:04:05+00:00', doc: d}
  - {name: words, dtype: text, shape: [null], value: [a, b], doc: d}
  - {name: none, dtype: int8, shape: [null], value: [], doc: d}
  - {name: grid, dtype: uint8, shape: [2, 2], value: [[1, 2], [3, 4]], doc: d}
  - {name: shapeless, dtype: text, value: any shape, doc: d}
  - {name: half, dtype_numpy: '<f2', shape: scalar, value: 0.1, doc: d}
  datasets:
  - {name: serial, dtype: uint32, shape: scalar, value: 9, doc: d}
  - {name: axes, dtype: text, shape: [3], value: [x, y, z], doc: d}
  - {name: anything, value: 1.5, doc: d}
  - {name: constant, data_type_inc: Constant, doc: d}
  - {name: refined, data_type_inc: Free, dtype: text, shape: scalar, value: here, doc: d}
- data_type_def: Defaults
  doc: d
  attributes:
  - {name: flag, dtype: bool, shape: scalar, default_value: true, required: false, doc: d}
  - {name: tenth, dtype: float32, shape: scalar, default_value: 0.1, required: false, doc: d}
  - {name: date, dtype: isodatetime, shape: scalar, default_value: '2020-01-02', required: false, doc: d}
  - {name: words, dtype: text, shape: [null], default_value: [a, b], required: false, doc: d}
  - {name: grid, dtype: float32, shape: [null, null], default_value: [[0.1, 2]], required: false, doc: d}
  - {name: shapeless, dtype: int, default_value: 4, required: false, doc: d}
  - {name: swapped, dtype: float32, dtype_numpy: '>f4', shape: scalar, default_value: 0.1, required: false, doc: d}
  datasets:
  - name: gain
    dtype: float32
    shape: [null]
    default_value: [0.1]
    quantity: '?'
    doc: d
    attributes:
    - {name: unit, dtype: text, shape: scalar, default_value: dB, doc: d}
  - {name: serial, dtype: uint32, shape: scalar, default_value: 9, doc: d}
  - {name: anything, default_value: some, quantity: '?', doc: d}
  - {name: usual, data_type_inc: Usual, doc: d}
  groups:
  - name: inside
    quantity: '?'
    doc: d
    datasets:
    - {name: level, dtype: int8, shape: scalar, default_value: -1, doc: d}
- data_type_def: Referring
  doc: d
  attributes:
  - {name: one, dtype: {target_type: Count}, shape: scalar, doc: d}
  - {name: row, dtype: {target_type: Count}, shape: [null], doc: d}
  - {name: grid, dtype: {target_type: Fixed}, shape: [null, null], doc: d}
  - {name: shapeless, dtype: {target_type: Referring}, doc: d}
  - name: pair
    doc: d
    shape: scalar
    dtype: &pair
    - {name: size, dtype: numeric, doc: d}
    - {name: to, dtype: {target_type: Free}, doc: d}
  - {name: pairs, dtype: *pair, shape: [null], doc: d}
  datasets:
  - {name: single, dtype: {target_type: Count}, shape: scalar, doc: d}
  - {name: single_pair, dtype: *pair, shape: scalar, doc: d}
  - {name: table, dtype: *pair, shape: [null, 2], doc: d}
  - {name: dates, dtype: isodatetime, shape: [null, null], doc: d}
  - {name: pixels, dtype: binary, shape: [null, 3], doc: d}
