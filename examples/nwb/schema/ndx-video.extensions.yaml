# hdmf-schema-language=2.0.2
groups:
- neurodata_type_def: EncodedVideo
  neurodata_type_inc: NWBDataInterface
  doc: A video file, kept byte for byte as the camera wrote it.
  datasets:
  - name: video
    dtype: binary
    doc: The contents of the file.
    attributes:
    - name: media_type
      dtype: text
      doc: Its format, such as video/mp4.
  - name: frame_times
    dtype: float64
    dims: [frame]
    shape: [null]
    doc: When each frame was taken, in seconds.
  links:
  - name: camera
    target_type: Device
    quantity: '?'
    doc: What took it.
