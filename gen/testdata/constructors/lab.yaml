groups:
- {data_type_def: Lens, doc: d}
- {data_type_def: Stage, default_name: stage, doc: d}
- {data_type_def: NewLens, doc: It keeps the name that a constructor wants.}
- data_type_def: Rig
  doc: Only what would otherwise be missing or zero is a parameter.
  attributes:
  - {name: width, dtype: int32, doc: d}
  - {name: gain, dtype: float64, default_value: 2, doc: d}
  - {name: unit, dtype: text, default_value: mm, doc: d}
  - {name: version, dtype: int32, value: 3, doc: d}
  - {name: note, dtype: text, required: false, doc: d}
  - {name: type, dtype: text, doc: d}
  - {name: new, dtype: bool, doc: d}
  - {name: x, dtype: float64, doc: d}
  - {name: roi_ids, dtype: int32, shape: [null], doc: d}
  datasets:
  - {name: data, doc: d}
  groups:
  - {name: room, doc: d, attributes: [{name: floor, dtype: int8, doc: d}]}
  - {name: annex, doc: d, quantity: '?', attributes: [{name: floor, dtype: int8, doc: d}]}
  - {data_type_inc: Lens, quantity: '+', doc: d}
  - {data_type_inc: Stage, doc: d}
- data_type_def: Scope
  data_type_inc: Rig
  doc: It requires more, and fixes something.
  attributes:
  - {name: note, dtype: text, required: true, doc: d}
  - {name: width, dtype: int32, default_value: 512, doc: Its zero would still be stored.}
  - {name: type, dtype: text, value: scope, doc: d}
  datasets:
  - {name: data, dtype: uint8, shape: [null], doc: d}
  groups:
  - {name: spares, doc: d, links: [{target_type: Stage, quantity: '+', doc: d}]}
- {data_type_def: Confocal, data_type_inc: Scope, doc: It inherits a getter.}
