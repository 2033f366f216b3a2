datasets:
- {neurodata_type_def: Reading, neurodata_type_inc: NWBData, doc: One number., dtype: float64}
- {neurodata_type_def: Moment, neurodata_type_inc: NWBData, doc: One date., dtype: isodatetime}
- {neurodata_type_def: Count, neurodata_type_inc: NWBData, doc: One number without a sign., dtype: uint32}
- {neurodata_type_def: Tally, neurodata_type_inc: NWBData, doc: Several such., dtype: uint32, shape: [null]}
- {neurodata_type_def: Phase, neurodata_type_inc: NWBData, doc: One complex number., dtype_numpy: <c16}
- neurodata_type_def: Trace
  neurodata_type_inc: NWBData
  doc: Numbers with a unit.
  dtype: float64
  shape: [null]
  attributes:
  - {name: unit, doc: d, dtype: text, required: false}
- neurodata_type_def: Shaped
  neurodata_type_inc: Trace
  doc: An attribute named like a property of the class.
  attributes:
  - {name: shape, doc: d, dtype: text, required: false}
- {neurodata_type_def: Tags, neurodata_type_inc: VectorData, doc: A column that does not restate its shape., dtype: text}
groups:
- neurodata_type_def: Shelf
  neurodata_type_inc: NWBDataInterface
  doc: A place for datasets.
  datasets:
  - {neurodata_type_inc: NWBData, doc: d, quantity: '*'}
- neurodata_type_def: Scalars
  neurodata_type_inc: NWBDataInterface
  doc: A scalar of each dtype.
  attributes:
  - {name: a_text, doc: d, dtype: text, required: false}
  - {name: a_ascii, doc: d, dtype: ascii, required: false}
  - {name: a_date, doc: d, dtype: isodatetime, required: false}
  - {name: a_bool, doc: d, dtype: bool, required: false}
  - {name: a_float, doc: d, dtype: float32, required: false}
  - {name: a_long, doc: d, dtype: int64, required: false}
  - {name: a_byte, doc: d, dtype: uint8, required: false}
  - {name: a_reference, doc: d, dtype: {target_type: Device, reftype: object}, required: false}
  - {name: a_default, doc: d, dtype: text, default_value: usual}
  - {name: a_fixed, doc: d, dtype: text, value: always}
  datasets:
  - {name: d_text, doc: d, dtype: text, quantity: '?'}
  - {name: d_ascii, doc: d, dtype: ascii, quantity: '?'}
  - {name: d_date, doc: d, dtype: isodatetime, quantity: '?'}
  - {name: d_bool, doc: d, dtype: bool, quantity: '?'}
  - {name: d_short, doc: d, dtype: int16, quantity: '?'}
  - {name: d_number, doc: d, dtype: numeric, quantity: '?'}
- neurodata_type_def: Arrays
  neurodata_type_inc: NWBDataInterface
  doc: An array of each dtype.
  attributes:
  - {name: a_text, doc: d, dtype: text, shape: [null], required: false}
  - {name: a_ascii, doc: d, dtype: ascii, shape: [null], required: false}
  - {name: a_date, doc: d, dtype: isodatetime, shape: [null], required: false}
  - {name: a_float, doc: d, dtype: float64, shape: [null], required: false}
  - {name: a_reference, doc: d, dtype: {target_type: Device, reftype: object}, shape: [null], required: false}
  datasets:
  - {name: d_text, doc: d, dtype: text, shape: [[null], [null, null]], quantity: '?'}
  - {name: d_ascii, doc: d, dtype: ascii, shape: [null], quantity: '?'}
  - {name: d_date, doc: d, dtype: isodatetime, shape: [null], quantity: '?'}
  - {name: d_bool, doc: d, dtype: bool, shape: [null], quantity: '?'}
  - {name: d_any, doc: d, shape: [[null], [null, 3]], quantity: '?'}
  - {name: d_reference, doc: d, dtype: {target_type: Device, reftype: object}, shape: [[null], [null, null]], quantity: '?'}
- neurodata_type_def: Records
  neurodata_type_inc: NWBDataInterface
  doc: An array of compounds.
  datasets:
  - name: records
    doc: d
    shape: [[null], [null, null]]
    dtype:
    - {name: count, doc: d, dtype: int32}
    - {name: label, doc: d, dtype: text}
- neurodata_type_def: Formless
  neurodata_type_inc: NWBDataInterface
  doc: A dataset with neither dtype nor shape.
  datasets:
  - {name: anything, doc: d, quantity: '?'}
- {neurodata_type_def: FormlessHeir, neurodata_type_inc: Formless, doc: It inherits the trouble.}
- neurodata_type_def: FormlessUser
  neurodata_type_inc: NWBDataInterface
  doc: It only names the type with the trouble.
  links:
  - {name: formless, target_type: Formless, doc: d, quantity: '?'}
- neurodata_type_def: OneReference
  neurodata_type_inc: NWBDataInterface
  doc: A reference without a shape.
  datasets:
  - {name: device, doc: d, dtype: {target_type: Device, reftype: object}, quantity: '?'}
- neurodata_type_def: OneRecord
  neurodata_type_inc: NWBDataInterface
  doc: A compound without a shape.
  datasets:
  - name: record
    doc: d
    quantity: '?'
    dtype:
    - {name: x, doc: d, dtype: float64}
- neurodata_type_def: Nest
  neurodata_type_inc: NWBDataInterface
  doc: Members inside untyped ones.
  groups:
  - name: inner
    doc: d
    quantity: '?'
    attributes:
    - {name: parent, doc: d, dtype: text, required: false}
    - {name: when, doc: d, dtype: isodatetime, required: false}
    datasets:
    - name: level
      doc: d
      dtype: float64
      quantity: '?'
      attributes:
      - {name: unit, doc: d, dtype: text}
    groups:
    - {neurodata_type_inc: TimeSeries, doc: d, quantity: '*'}
  datasets:
  - name: trace
    neurodata_type_inc: Trace
    doc: d
    quantity: '?'
    attributes:
    - {name: added, doc: d, dtype: text, required: false}
- neurodata_type_def: Rig
  neurodata_type_inc: LabMetaData
  doc: Several links to one type.
  links:
  - {name: left, target_type: Device, doc: d, quantity: '?'}
  - {name: right, target_type: Device, doc: d, quantity: '?'}
- neurodata_type_def: Rack
  neurodata_type_inc: LabMetaData
  doc: Unnamed links.
  links:
  - {target_type: Device, doc: d, quantity: '*'}
- {neurodata_type_def: Camera, neurodata_type_inc: Device, doc: A subtype for links.}
- neurodata_type_def: Child
  neurodata_type_inc: NWBDataInterface
  doc: Members named like what every container has.
  attributes:
  - {name: parent, doc: d, dtype: text, required: false}
- neurodata_type_def: Named
  neurodata_type_inc: NWBDataInterface
  doc: The same.
  attributes:
  - {name: name, doc: d, dtype: text, required: false}
  - {name: help, doc: d, dtype: text, required: false}
- neurodata_type_def: Family
  neurodata_type_inc: NWBDataInterface
  doc: The same.
  datasets:
  - {name: children, doc: d, dtype: text, quantity: '?'}
- neurodata_type_def: Sampled
  neurodata_type_inc: TimeSeries
  doc: Members named like what every series has.
  attributes:
  - {name: num_samples, doc: d, dtype: int32, required: false}
- neurodata_type_def: Paced
  neurodata_type_inc: TimeSeries
  doc: The same.
  attributes:
  - {name: interval, doc: d, dtype: float64, required: false}
- neurodata_type_def: Scaled
  neurodata_type_inc: TimeSeries
  doc: The same.
  attributes:
  - {name: unit, doc: d, dtype: text, required: false}
  - {name: offset, doc: d, dtype: float64, required: false}
- neurodata_type_def: Pulses
  neurodata_type_inc: IntervalSeries
  doc: A subtype has the limits of its parent's class.
- neurodata_type_def: Refined
  neurodata_type_inc: ElectricalSeries
  doc: It adds to an inherited dataset.
  datasets:
  - name: data
    doc: d
    dtype: float64
    shape: [null, null]
    attributes:
    - {name: gain, doc: d, dtype: float64, required: false}
- neurodata_type_def: Counts
  neurodata_type_inc: TimeSeries
  doc: It restates a dataset without its shape.
  datasets:
  - {name: data, doc: d, dtype: int32}
- neurodata_type_def: Contacts
  neurodata_type_inc: ElectrodesTable
  doc: PyNWB reads it as its parent.
  attributes:
  - {name: probe, doc: d, dtype: text, required: false}
  datasets:
  - {name: depth, neurodata_type_inc: VectorData, doc: d, dtype: float64, quantity: '?'}
- neurodata_type_def: Log
  neurodata_type_inc: DynamicTable
  doc: Columns of many kinds.
  attributes:
  - {name: source, doc: d, dtype: text, required: false}
  datasets:
  - {name: level, neurodata_type_inc: VectorData, doc: d, dtype: float64}
  - {name: when, neurodata_type_inc: VectorData, doc: d, dtype: isodatetime, quantity: '?'}
  - {name: device, neurodata_type_inc: VectorData, doc: d, dtype: {target_type: Device, reftype: object}, quantity: '?'}
  - {name: words, neurodata_type_inc: VectorData, doc: d, dtype: text, quantity: '?'}
  - {name: words_index, neurodata_type_inc: VectorIndex, doc: d, quantity: '?'}
  - {name: rows, neurodata_type_inc: DynamicTableRegion, doc: d, quantity: '?'}
  - {name: note, doc: d, dtype: text, quantity: '?'}
- neurodata_type_def: Roster
  neurodata_type_inc: DynamicTable
  doc: A column named like what every container has.
  datasets:
  - {name: name, neurodata_type_inc: VectorData, doc: d, dtype: text}
- neurodata_type_def: Tree
  neurodata_type_inc: DynamicTable
  doc: The same, but optional.
  datasets:
  - {name: level, neurodata_type_inc: VectorData, doc: d, dtype: float64}
  - {name: name, neurodata_type_inc: VectorData, doc: d, dtype: text, quantity: '?'}
- neurodata_type_def: SortedUnits
  neurodata_type_inc: Units
  doc: Columns named like arguments of the class.
  datasets:
  - {name: level, neurodata_type_inc: VectorData, doc: d, dtype: float64}
  - {name: resolution, neurodata_type_inc: VectorData, doc: d, dtype: float64, quantity: '?'}
  - {name: skip_post_init, neurodata_type_inc: VectorData, doc: d, dtype: float64, quantity: '?'}
  - {name: target_tables, neurodata_type_inc: VectorData, doc: d, dtype: float64, quantity: '?'}
- neurodata_type_def: Frames
  neurodata_type_inc: DynamicTable
  doc: A column named like an index.
  datasets:
  - {name: frame_index, neurodata_type_inc: VectorData, doc: d, dtype: int32}
- neurodata_type_def: Ring
  neurodata_type_inc: NWBDataInterface
  doc: A type that names itself.
  groups:
  - {name: next, neurodata_type_inc: Ring, doc: d, quantity: '?'}
- neurodata_type_def: Half
  neurodata_type_inc: NWBDataInterface
  doc: A scalar of a type that the language has no name for.
  datasets:
  - {name: half, doc: d, dtype_numpy: <f2, quantity: '?'}
- neurodata_type_def: Pinned
  neurodata_type_inc: NWBDataInterface
  doc: Arrays of such types, and bytes.
  attributes:
  - {name: a_half, doc: d, dtype_numpy: <f2, shape: [null], required: false}
  - {name: a_complex, doc: d, dtype_numpy: <c8, shape: [null], required: false}
  - {name: a_bytes, doc: d, dtype: binary, required: false}
  datasets:
  - {name: d_big, doc: d, dtype: float64, dtype_numpy: '>f8', shape: [null], quantity: '?'}
  - {name: d_bytes, doc: d, dtype: binary, quantity: '?'}
- neurodata_type_def: PinnedScalars
  neurodata_type_inc: NWBDataInterface
  doc: Scalars that have only a dtype_numpy, and a compound.
  attributes:
  - {name: a_half, doc: d, dtype_numpy: <f2, required: false}
  - {name: a_complex, doc: d, dtype_numpy: <c8, required: false}
  - {name: a_time, doc: d, dtype_numpy: '<M8[ns]', required: false}
  - {name: a_digest, doc: d, dtype_numpy: '|V4', required: false}
  - {name: a_code, doc: d, dtype_numpy: '|S16', required: false}
  - {name: a_single, doc: d, dtype_numpy: <f4, required: false}
  - {name: a_record, doc: d, dtype: [{name: x, doc: d, dtype: int32}], required: false}
  datasets:
  - {name: d_code, doc: d, dtype_numpy: '|S16', quantity: '?'}
  - {name: d_word, doc: d, dtype_numpy: <U16, quantity: '?'}
  - {name: d_single, doc: d, dtype_numpy: <f4, quantity: '?'}
  - {name: d_count, doc: d, dtype_numpy: <u2, quantity: '?'}
  - {name: d_flag, doc: d, dtype_numpy: '|b1', quantity: '?'}
- neurodata_type_def: Selfish
  neurodata_type_inc: NWBDataInterface
  doc: An attribute named like an argument of the constructor.
  attributes:
  - {name: self, doc: d, dtype: text, required: false}
- neurodata_type_def: Grid
  neurodata_type_inc: DynamicTable
  doc: The same.
  attributes:
  - {name: columns, doc: d, dtype: int32, required: false}
- neurodata_type_def: Album
  neurodata_type_inc: NWBDataInterface
  doc: Unnamed members and unnamed links of one type.
  groups:
  - {neurodata_type_inc: TimeSeries, doc: d, quantity: '*'}
  links:
  - {target_type: TimeSeries, doc: d, quantity: '*'}
- neurodata_type_def: Twin
  neurodata_type_inc: NWBDataInterface
  doc: An attribute and a dataset of one name.
  attributes:
  - {name: level, doc: d, dtype: float64, required: false}
  datasets:
  - {name: level, doc: d, dtype: float64, quantity: '?'}
