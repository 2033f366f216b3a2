namespaces:
- {name: hdmf-common, version: 0.0.1, doc: Just enough of a table., schema: [{source: common.yaml}]}
- {name: lab, version: 1.0.0, doc: d, schema: [{namespace: hdmf-common}, {source: lab.yaml}]}
