groups:
- neurodata_type_def: Gauge
  neurodata_type_inc: NWBDataInterface
  doc: Readings.
  attributes:
  - {name: offset, dtype: float32, doc: A scalar.}
  datasets:
  - {name: readings, dtype: float32, shape: [null], doc: An array.}
  - {name: pinned, dtype: float32, dtype_numpy: <f4, shape: [null], quantity: '?', doc: One that is float32 in Go too.}
  - name: points
    shape: [null]
    quantity: '?'
    doc: A compound.
    dtype: [{name: x, dtype: float32, doc: A field.}, {name: y, dtype: float32, doc: A field.}]
- neurodata_type_def: Levels
  neurodata_type_inc: DynamicTable
  doc: A table.
  datasets:
  - {name: level, neurodata_type_inc: VectorData, dtype: float32, doc: A column.}
- neurodata_type_def: RoutineFile
  neurodata_type_inc: NWBFile
  doc: A file with defaults of its own.
  datasets:
  - {name: session_description, dtype: text, default_value: A routine session., doc: What was done.}
