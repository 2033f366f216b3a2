# hdmf-schema-language=2.0.2
groups:
- data_type_def: Session
  doc: Everything recorded from one animal in one sitting.
  attributes:
  - name: format
    dtype: text
    value: lab-1
    doc: The layout of this file.
  datasets:
  - name: start
    dtype: isodatetime
    doc: When the session began. Other times are seconds since then.
  - name: subject
    dtype: text
    doc: The animal's identifier.
  - name: events
    doc: Moments that were marked during the session.
    quantity: '?'
    dims: [event]
    shape: [null]
    dtype:
    - name: time
      dtype: float64
      doc: When it happened.
    - name: label
      dtype: text
      doc: What happened.
    - name: seen_in
      dtype: {target_type: Recording, reftype: object}
      doc: The recording that shows it best.
  groups:
  - name: devices
    doc: The hardware that was used.
    groups:
    - data_type_inc: Device
      quantity: '*'
      doc: One piece of hardware.
  - name: recordings
    doc: What the hardware recorded.
    groups:
    - data_type_inc: Recording
      quantity: '+'
      doc: One recording.

- data_type_def: Device
  doc: A piece of recording hardware.
  attributes:
  - name: model
    dtype: text
    doc: The maker's name for it.

- data_type_def: Recording
  doc: Samples taken at a steady rate.
  attributes:
  - name: rate
    dtype: float64
    doc: Samples, or frames, in a second.
  links:
  - name: device
    target_type: Device
    doc: The hardware that took them.

- data_type_def: Voltage
  data_type_inc: Recording
  doc: The raw output of an amplifier.
  datasets:
  - name: samples
    dtype: int16
    dims: [time, channel]
    shape: [null, null]
    doc: The converter's counts.
    attributes:
    - name: microvolts_per_count
      dtype: float32
      default_value: 0.25
      required: false
      doc: The size of one count.

- data_type_def: Video
  data_type_inc: Recording
  doc: Encoded video, kept as the camera wrote it.
  datasets:
  - name: clip
    dtype: binary
    doc: The video file.
    attributes:
    - name: media_type
      dtype: text
      doc: Its format, such as video/mp4.
  - name: still
    dtype: binary
    quantity: '?'
    doc: One frame as a PNG, to show in place of the clip.
