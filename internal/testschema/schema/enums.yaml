# hdmf-schema-language=2.0.2
datasets:
- data_type_def: EnumData
  data_type_inc: VectorData
  doc: Positions in a list of labels.
  dtype: uint8
  attributes:
  - {name: elements, dtype: {target_type: VectorData, reftype: object}, doc: The labels.}
groups:
- data_type_def: Splits
  data_type_inc: DynamicTable
  doc: A table that declares an enumerated column and its labels.
  datasets:
  - {name: part, data_type_inc: EnumData, doc: What the sample was used for.}
  - {name: part_elements, data_type_inc: VectorData, quantity: '?', doc: The labels of part.}
