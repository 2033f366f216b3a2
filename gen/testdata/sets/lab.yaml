datasets:
- {data_type_def: Data, doc: d}
groups:
- {data_type_def: Thing, doc: d}
- {data_type_def: Lens, data_type_inc: Thing, doc: d}
- {data_type_def: Mirror, data_type_inc: Thing, doc: d}
- {data_type_def: Prism, data_type_inc: Thing, doc: d}
- data_type_def: Bench
  doc: d
  groups:
  - {data_type_inc: Lens, quantity: '*', doc: d}
  - name: optics
    doc: The nearest common ancestor.
    groups:
    - {data_type_inc: Lens, quantity: '*', doc: d}
    links:
    - {target_type: Mirror, quantity: '*', doc: d}
  - name: scratch
    doc: No common ancestor.
    groups:
    - {data_type_inc: Thing, quantity: '*', doc: d}
    datasets:
    - {data_type_inc: Data, quantity: '*', doc: d}
- data_type_def: BigBench
  data_type_inc: Bench
  doc: One set of Things would take the inherited set's lenses.
  groups:
  - {data_type_inc: Mirror, quantity: '*', doc: d}
  - {data_type_inc: Prism, quantity: 2, doc: d}
  - name: optics
    doc: The inherited set holds prisms.
    groups:
    - {data_type_inc: Prism, quantity: '+', doc: d}
    datasets:
    - {data_type_inc: Data, quantity: '*', doc: d}
