datasets:
- data_type_def: Column
  doc: d
  attributes:
  - {name: note, dtype: text, doc: d}
groups:
- data_type_def: Node
  doc: It includes and refines itself.
  datasets:
  - name: times
    data_type_inc: Column
    dtype: float64
    shape: [null]
    doc: d
    attributes:
    - {name: note, dtype: text, value: seconds, doc: d}
    - {name: resolution, dtype: float64, doc: d}
  groups:
  - name: next
    data_type_inc: Node
    quantity: '?'
    doc: d
    attributes:
    - {name: distance, dtype: int, doc: d}
    groups:
    - {data_type_inc: Leaf, quantity: '*', doc: d}
  - data_type_def: Leaf
    doc: A nested definition.
    quantity: '*'
    attributes:
    - {name: colour, dtype: text, doc: d}
- data_type_def: Holder
  doc: d
  groups:
  - name: leaf
    data_type_inc: Leaf
    doc: d
    datasets:
    - {data_type_inc: Column, quantity: '*', doc: d}
