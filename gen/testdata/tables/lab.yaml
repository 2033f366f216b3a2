datasets:
- data_type_def: Spans
  data_type_inc: VectorData
  doc: d
  dtype:
  - {name: first, dtype: int, doc: d}
groups:
- data_type_def: Trials
  data_type_inc: DynamicTable
  doc: d
  attributes:
  - {name: start_column, dtype: text, doc: Named like a method.}
  datasets:
  - {name: start, data_type_inc: VectorData, dtype: float32, doc: d}
  - {name: score, data_type_inc: VectorData, dtype: int8, quantity: '?', doc: d}
  - {name: extra, data_type_inc: VectorData, doc: d}
  - {name: mask, data_type_inc: VectorData, dtype: bool, shape: [null, 4, 4], doc: d}
  - {name: region, data_type_inc: DynamicTableRegion, doc: d}
  - {name: spans, data_type_inc: Spans, doc: d}
  - {name: tags, data_type_inc: VectorData, dtype: text, doc: d}
  - {name: tags_index, data_type_inc: VectorIndex, doc: d}
  - {name: frames, data_type_inc: VectorData, dtype: binary, doc: d}
  - {name: frames_index, data_type_inc: VectorIndex, doc: d}
  - {name: frames_index_index, data_type_inc: VectorIndex, doc: d}
- data_type_def: RaggedTrials
  data_type_inc: Trials
  doc: d
  datasets:
  - {name: score_index, data_type_inc: VectorIndex, quantity: '?', doc: d}
  - {name: next, data_type_inc: VectorData, dtype: {target_type: Trials, reftype: object}, quantity: '?', doc: d}
- data_type_def: TrialsRow
  doc: Named like a row. The columns of its table stay in that table.
  groups:
  - name: table
    data_type_inc: DynamicTable
    doc: d
    datasets:
    - {name: x, data_type_inc: VectorData, dtype: float32, doc: d}
- data_type_def: Aligned
  data_type_inc: DynamicTable
  doc: Only a category that is always there, and holds no such row itself, is part of the row.
  attributes:
  - {name: categories, dtype: text, shape: [null], doc: d}
  groups:
  - {name: trials, data_type_inc: Trials, doc: d}
  - {name: maybe, data_type_inc: Trials, quantity: '?', doc: d}
  - {name: endless, data_type_inc: Aligned, doc: d}
