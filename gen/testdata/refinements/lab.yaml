datasets:
- {data_type_def: Level, doc: d, dtype: float32}
- {data_type_def: Levels, data_type_inc: Level, doc: d, shape: [null]}
groups:
- data_type_def: Base
  doc: d
  attributes:
  - {name: count, dtype: int8, doc: d}
  - {name: note, dtype: text, required: false, doc: d}
  datasets:
  - {name: size, dtype: float32, doc: d}
  - {name: trace, dtype: int16, shape: [null], doc: d}
  - {name: codes, dtype: int16, shape: [null], doc: d}
  - {name: data, doc: d}
  links:
  - {name: level, target_type: Level, doc: d}
  - {name: source, target_type: Base, quantity: '?', doc: d}
- data_type_def: Fitting
  data_type_inc: Base
  doc: The inherited fields hold all of this.
  attributes:
  - {name: note, dtype: text, value: fixed, doc: d}
  datasets:
  - {name: trace, dtype: int64, shape: [8], doc: d}
  - {name: data, dtype: uint8, shape: [null], doc: d}
  - {name: level, data_type_inc: Levels, doc: d}
  links:
  - {name: source, target_type: Fitting, doc: d}
- data_type_def: Wider
  data_type_inc: Fitting
  doc: The getter is declared again.
  datasets:
  - {name: data, dtype: uint32, doc: d}
- data_type_def: Misfit
  data_type_inc: Base
  doc: The inherited fields hold none of this.
  attributes:
  - {name: count, dtype: int64, doc: d}
  datasets:
  - {name: size, dtype: float32, shape: [3], doc: d}
  - {name: codes, dtype: text, doc: d}
  - {name: level, dtype: float32, doc: d}
  - {name: levels, data_type_inc: Level, shape: [null], doc: d}
