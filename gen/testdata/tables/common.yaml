datasets:
- {data_type_def: VectorData, doc: d, shape: [[null], [null, null], [null, null, null]]}
- {data_type_def: VectorIndex, data_type_inc: VectorData, doc: d, dtype: uint8, shape: [null]}
- {data_type_def: DynamicTableRegion, data_type_inc: VectorData, doc: d, dtype: int, shape: [null]}
- {data_type_def: ElementIdentifiers, doc: d, dtype: int, shape: [null]}
groups:
- data_type_def: DynamicTable
  doc: d
  datasets:
  - {name: id, data_type_inc: ElementIdentifiers, doc: d}
  - {data_type_inc: VectorData, quantity: '*', doc: d}
