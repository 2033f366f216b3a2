datasets:
- {data_type_def: VectorData, doc: A column., shape: [[null], [null, null]]}
- data_type_def: VectorIndex
  data_type_inc: VectorData
  doc: End offsets.
  dtype: uint8
  shape: [null]
  attributes:
  - {name: target, doc: The column., dtype: {target_type: VectorData, reftype: object}}
- data_type_def: DynamicTableRegion
  data_type_inc: VectorData
  doc: Row numbers.
  dtype: int32
  shape: [null]
  attributes:
  - {name: table, doc: The table., dtype: {target_type: DynamicTable, reftype: object}}
- data_type_def: EnumData
  data_type_inc: VectorData
  doc: Positions in a list.
  attributes:
  - {name: elements, doc: The list., dtype: {target_type: VectorData, reftype: object}}
groups:
- data_type_def: DynamicTable
  doc: A table.
  attributes:
  - {name: colnames, doc: The columns., dtype: text, shape: [null]}
  datasets:
  - {name: id, doc: Row ids., dtype: int32, shape: [null]}
  - {data_type_inc: VectorData, doc: Columns., quantity: "*"}
- data_type_def: AlignedDynamicTable
  data_type_inc: DynamicTable
  doc: Tables side by side.
  attributes:
  - {name: categories, doc: Their names., dtype: text, shape: [null]}
  groups:
  - {data_type_inc: DynamicTable, doc: The tables., quantity: "*"}
