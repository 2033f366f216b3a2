# hdmf-schema-language=2.0.2
groups:
- data_type_def: Root
  data_type_inc: Container
  doc: The top of a file.
  attributes:
  - {name: version, dtype: text, value: '1.0', doc: A fixed value.}
  - {name: favourite, dtype: {target_type: Container, reftype: object}, required: false, doc: A reference.}
  datasets:
  - {name: title, dtype: text, quantity: '?', doc: A scalar dataset.}
  - {name: started, dtype: isodatetime, quantity: '?', doc: A date.}
  - {name: pointers, dtype: {target_type: Container, reftype: object}, shape: [null], quantity: '?', doc: References.}
  - name: marks
    doc: A compound.
    quantity: '?'
    shape: [null]
    dtype:
    - {name: at, dtype: int32, doc: A number.}
    - {name: note, dtype: text, doc: Text.}
    - {name: series, dtype: {target_type: Series, reftype: object}, doc: A reference.}
  groups:
  - name: things
    doc: A required group with a set.
    groups:
    - {data_type_inc: Container, quantity: '*', doc: Anything.}
  - name: notes
    doc: An optional group.
    quantity: '?'
    attributes:
    - {name: author, dtype: text, required: false, doc: Text.}
    groups:
    - {name: drafts, doc: A required group in an optional one.}
  - {name: main, data_type_inc: Series, quantity: '?', doc: A named include.}

- data_type_def: Device
  data_type_inc: Container
  doc: A target for links.
  attributes:
  - {name: model, dtype: text, required: false, doc: Text.}
  links:
  - {name: partner, target_type: Device, quantity: '?', doc: A link that can make a cycle.}

- data_type_def: Series
  data_type_inc: Container
  doc: A dataset of any type, with attributes.
  datasets:
  - name: data
    doc: The samples.
    shape: [[null], [null, null]]
    attributes:
    - {name: unit, dtype: text, doc: Required text.}
    - {name: gain, dtype: float32, default_value: 1.0, required: false, doc: A default.}
  - name: times
    dtype: float64
    shape: [null]
    quantity: '?'
    doc: A dataset to share.
    attributes:
    - {name: unit, dtype: text, value: seconds, doc: A fixed value.}
    - {name: clock, dtype: text, required: false, doc: An attribute of an optional dataset.}
  links:
  - {name: device, target_type: Device, quantity: '?', doc: A link.}

- data_type_def: Voltage
  data_type_inc: Series
  doc: Refinements.
  datasets:
  - name: data
    dtype: int16
    shape: [null, 2]
    doc: Two channels.
    attributes:
    - {name: unit, dtype: text, value: volts, doc: Fixed here.}
  - {name: sites, data_type_inc: DynamicTableRegion, quantity: '?', doc: A region.}

- data_type_def: Media
  data_type_inc: Container
  doc: Raw bytes.
  attributes:
  - {name: digest, dtype: binary, required: false, doc: In an attribute.}
  datasets:
  - {name: bytes, dtype: binary, doc: In a dataset.}

- data_type_def: Values
  data_type_inc: Container
  doc: One attribute of each kind.
  attributes:
  - {name: small, dtype: int8, doc: A number.}
  - {name: large, dtype: uint64, doc: A number.}
  - {name: single, dtype: float32, doc: A number.}
  - {name: flag, dtype: bool, doc: A bool.}
  - {name: word, dtype: text, doc: Text.}
  - {name: code, dtype: ascii, required: false, doc: ASCII.}
  - {name: list, dtype: int16, shape: [null], required: false, doc: A row.}
  - {name: words, dtype: text, shape: [null], required: false, doc: A row.}
  - {name: grid, dtype: float64, shape: [null, null], required: false, doc: Two dimensions.}
  - {name: free, dtype: numeric, required: false, doc: Any number.}
  datasets:
  - {name: serial, dtype: uint16, quantity: '?', doc: An unsigned scalar.}
  - {name: counts, dtype: int32, shape: [null], quantity: '?', doc: An array.}
  - {name: swapped, dtype: float32, dtype_numpy: '>f4', shape: [null], quantity: '?', doc: A pinned type.}

- data_type_def: Cells
  data_type_inc: DynamicTable
  doc: One column of each kind.
  datasets:
  - {name: depth, data_type_inc: VectorData, dtype: float64, shape: [null], doc: A required column.}
  - {name: label, data_type_inc: VectorData, dtype: text, shape: [null], quantity: '?', doc: An optional column.}
  - name: spikes
    data_type_inc: VectorData
    dtype: float64
    shape: [null]
    quantity: '?'
    doc: A ragged column.
    attributes:
    - {name: resolution, dtype: float64, required: false, doc: Added inside an include.}
  - {name: spikes_index, data_type_inc: VectorIndex, quantity: '?', doc: Its index.}
  - {name: sites, data_type_inc: DynamicTableRegion, quantity: '?', doc: A ragged region.}
  - {name: sites_index, data_type_inc: VectorIndex, quantity: '?', doc: Its index.}
  - {name: mask, data_type_inc: VectorData, dtype: uint8, shape: [null, null, null], quantity: '?', doc: Cells of two dimensions.}
  - {name: frame, data_type_inc: VectorData, dtype: binary, shape: [null], quantity: '?', doc: A blob for each row.}
  - {name: frame_index, data_type_inc: VectorIndex, quantity: '?', doc: Its index.}
