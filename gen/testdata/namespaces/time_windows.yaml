groups:
- {data_type_def: Data, data_type_inc: Device, doc: Named like a field that it inherits.}
