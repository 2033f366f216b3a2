groups:
- data_type_def: probe
  doc: d
  attributes:
  - {name: sample_rate, dtype: int, doc: d}
  - {name: sampleRate, dtype: int, doc: d}
  datasets:
  - name: pos
    doc: d
    dtype:
    - {name: x, dtype: float64, doc: d}
  groups:
  - {data_type_inc: probe, quantity: '*', doc: d}
