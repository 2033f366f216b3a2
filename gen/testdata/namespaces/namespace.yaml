namespaces:
- {name: 3d-base, version: 1.0.0, doc: d, schema: [{source: base_test.yaml}]}
- {name: time, version: 1.0.0, doc: d, schema: [{namespace: 3d-base}, {source: time_windows.yaml}]}
- {name: func, version: 1.0.0, doc: d, schema: [{namespace: time}, {source: aux_.yaml}]}
- {name: a-b, version: 1.0.0, doc: d, schema: [{namespace: func}]}
- {name: a_b, version: 1.0.0, doc: d, schema: [{namespace: func}]}
