# hdmf-schema-language=2.0.2
# Made by hdmfgen bluesky import.
groups:
- data_type_def: "Primary"
  doc: "The events of the stream primary."
  attributes:
  - name: bluesky_stream
    doc: The name of the stream.
    dtype: text
    value: "primary"
  datasets:
  - name: time
    doc: When each event took place, in seconds since 1970.
    dtype: float64
    dtype_numpy: "<f8"
    dims: [event]
    shape: [null]
    quantity: '?'
  - name: seq_num
    doc: The number of each event in its stream, from 1.
    dtype: int64
    dtype_numpy: "<i8"
    dims: [event]
    shape: [null]
    quantity: '?'
  - name: "det_image"
    doc: "The reading of \"det-image\" in each event."
    dtype: uint16
    dtype_numpy: "<u2"
    dims: ["event", "dim_0", "dim_1"]
    shape: [null, 2, 3]
    attributes:
    - name: source
      doc: Where the readings come from.
      dtype: text
      default_value: "SIM:DET"
    - name: data_key
      doc: What the data key says that this dataset does not show, as JSON.
      dtype: text
      value: "{\"name\":\"det-image\"}"
  - name: "motor"
    doc: "The reading of \"motor\" in each event."
    dtype: float64
    dtype_numpy: "<f8"
    dims: ["event"]
    shape: [null]
    attributes:
    - name: source
      doc: Where the readings come from.
      dtype: text
      default_value: "SIM:MOTOR"
    - name: unit
      doc: The unit of the readings.
      dtype: text
      value: "mm"
  - name: "shutter"
    doc: "The reading of \"shutter\" in each event."
    dtype: ascii
    dtype_numpy: "|S8"
    dims: ["event"]
    shape: [null]
    attributes:
    - name: source
      doc: Where the readings come from.
      dtype: text
      default_value: "SIM:SHUTTER"
