groups:
- {data_type_def: Device, doc: A device.}
- {data_type_def: Camera, data_type_inc: Device, doc: A camera.}
- {data_type_def: Notes, name: notes, doc: Has a fixed name.}
- data_type_def: Series
  doc: Samples.
  attributes:
  - {name: description, doc: Required text., dtype: text}
  datasets:
  - name: data
    doc: The samples.
    dtype: float32
    shape: [[null], [null, 3]]
    attributes:
    - {name: unit, doc: Fixed., dtype: text, value: volts}
    - {name: gain, doc: Fixed., dtype: float32, value: 0.1}
  links:
  - {name: device, doc: A link., target_type: Device, quantity: "?"}
- data_type_def: Rig
  doc: Holds one or two devices, of which one may be a camera.
  groups:
  - {data_type_inc: Device, doc: Any., quantity: 1}
  - {data_type_inc: Camera, doc: One more., quantity: "?"}
- data_type_def: Session
  doc: The root.
  attributes:
  - {name: channels, doc: Unsigned., dtype: uint16, required: false}
  - {name: level, doc: Pinned., dtype: int8, dtype_numpy: "|i1", required: false}
  - {name: axes, doc: A fixed list., dtype: int32, shape: [2], value: [1, 2]}
  - {name: thumbnail, doc: A blob., dtype: binary, required: false}
  datasets:
  - {name: start, doc: A date., dtype: isodatetime}
  - {name: code, doc: ASCII., dtype: ascii, quantity: "?"}
  - {name: people, doc: An array., dtype: text, shape: [null], quantity: "?"}
  - {name: clip, doc: A blob., dtype: binary, quantity: "?"}
  - {name: raw, doc: Pinned., dtype: int16, dtype_numpy: ">i2", shape: [null], quantity: "?"}
  - {name: tags, doc: Pinned text., dtype: text, dtype_numpy: "<U2", shape: [null], quantity: "?"}
  - {name: digests, doc: Pinned bytes., dtype: binary, dtype_numpy: "|V4", shape: [null], quantity: "?"}
  - {name: version, doc: Fixed., dtype: int32, value: 7, quantity: "?"}
  - name: events
    doc: A compound.
    quantity: "?"
    shape: [null]
    dtype:
    - {name: at, doc: When., dtype: int32}
    - {name: source, doc: What., dtype: {target_type: Series, reftype: object}}
  groups:
  - {name: main, data_type_inc: Device, doc: A named include., quantity: "?"}
  - {data_type_inc: Series, doc: Any., quantity: "*"}
  - {data_type_inc: Rig, doc: Any., quantity: "*"}
  - {data_type_inc: Notes, doc: Any., quantity: "?"}
  - {data_type_inc: DynamicTable, doc: Any., quantity: "*"}
