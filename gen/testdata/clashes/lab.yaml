groups:
- data_type_def: Device
  doc: d
  attributes:
  - {name: serial, dtype: text, doc: d}
- data_type_def: Probe
  data_type_inc: Device
  doc: Members that hit reserved names take their kind as a suffix.
  attributes:
  - {name: items, dtype: text, doc: d}
  - {name: values, dtype: text, doc: d}
  - {name: base, dtype: text, doc: d}
  - {name: as_device, dtype: text, doc: d}
  - {name: HDMF_type, dtype: text, doc: d}
  datasets:
  - {name: serial, dtype: text, doc: d}
  links:
  - {name: device, target_type: Device, doc: d}
- data_type_def: Paths
  doc: The deeper path gives way, and then the less usual spelling.
  attributes:
  - {name: sample_rate, dtype: int, doc: d}
  - {name: sampleRate, dtype: int, doc: d}
  - {name: a_1, dtype: int, doc: d}
  - {name: a1, dtype: int, doc: d}
  datasets:
  - {name: data_unit, dtype: text, doc: d}
  - name: data
    dtype: int
    doc: d
    attributes:
    - {name: unit, dtype: text, doc: d}
- data_type_def: Spellings
  doc: d
  attributes:
  - {name: with space, dtype: int, doc: d}
  - {name: .hidden, dtype: int, doc: d}
  - {name: 2photon, dtype: int, doc: d}
  - {name: température, dtype: int, doc: d}
  - {name: 温度, dtype: int, doc: d}
  - {name: '%@*', dtype: int, doc: d}
  - {name: roi_ids, dtype: int, doc: d}
  - {name: type, dtype: int, doc: d}
- {data_type_def: device, doc: d}
- {data_type_def: AnyDevice, doc: d}
- {data_type_def: AsDevice, data_type_inc: Device, doc: d}
- {data_type_def: Namespace, doc: d}
- {data_type_def: HDMFType, doc: d}
