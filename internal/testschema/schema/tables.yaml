# hdmf-schema-language=2.0.2
datasets:
- {data_type_def: Data, doc: Any dataset.}
- data_type_def: VectorData
  data_type_inc: Data
  doc: A column.
  shape: [[null], [null, null], [null, null, null]]
  attributes:
  - {name: description, dtype: text, doc: What it holds.}
- data_type_def: VectorIndex
  data_type_inc: VectorData
  doc: Where each ragged cell ends.
  dtype: uint8
  shape: [null]
  attributes:
  - {name: target, dtype: {target_type: VectorData, reftype: object}, doc: What it divides.}
- {data_type_def: ElementIdentifiers, data_type_inc: Data, dtype: int, shape: [null], doc: Row ids.}
- data_type_def: DynamicTableRegion
  data_type_inc: VectorData
  doc: Row numbers.
  dtype: int
  shape: [null]
  attributes:
  - {name: table, dtype: {target_type: DynamicTable, reftype: object}, doc: Whose rows.}
groups:
- {data_type_def: Container, doc: Any group.}
- data_type_def: DynamicTable
  data_type_inc: Container
  doc: Columns of one length.
  attributes:
  - {name: colnames, dtype: text, shape: [null], doc: Their order.}
  - {name: description, dtype: text, doc: What it holds.}
  datasets:
  - {name: id, data_type_inc: ElementIdentifiers, doc: One for each row.}
  - {data_type_inc: VectorData, quantity: '*', doc: More columns.}
- data_type_def: AlignedDynamicTable
  data_type_inc: DynamicTable
  doc: Tables of one length.
  attributes:
  - {name: categories, dtype: text, shape: [null], doc: Their order.}
  groups:
  - {data_type_inc: DynamicTable, quantity: '*', doc: The categories.}
