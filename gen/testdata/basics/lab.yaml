groups:
- data_type_def: Recording
  doc: Samples from one device.
  attributes:
  - {name: comments, dtype: text, doc: Notes on the recording., default_value: none}
  datasets:
  - name: data
    dtype: numeric
    dims: [[time], [time, channel]]
    shape: [[null], [null, null]]
    doc: |
      The samples, with time along the first axis. A long sentence is wrapped
      to the width that Go comments usually have.

      A blank line starts a paragraph
    attributes:
    - {name: unit, dtype: text, doc: The unit of the samples.}
  - name: start
    dtype: isodatetime
    quantity: '?'
    doc: When the first sample was taken.
    attributes:
    - {name: rate, dtype: float32, doc: Samples in a second.}
  links:
  - {name: device, target_type: Device, doc: What took the samples.}
- data_type_def: Voltage
  data_type_inc: Recording
  doc: A recording of voltage.
  datasets:
  - name: data
    dtype: int16
    doc: Counts of the converter.
    attributes:
    - {name: unit, dtype: text, value: volts, doc: Always volts.}
    - {name: gain, dtype: float64, doc: Volts per count.}
- data_type_def: Device
  doc: A piece of equipment.
  datasets:
  - {name: photo, dtype: binary, quantity: '?', doc: A picture of it.}
- data_type_def: Session
  name: root
  doc: A day's work.
  groups:
  - name: general
    doc: What holds for the whole day.
    groups:
    - name: devices
      doc: The equipment.
      groups:
      - {data_type_inc: Device, quantity: '+', doc: One piece.}
  - {data_type_inc: Recording, quantity: '*', doc: What was recorded.}
