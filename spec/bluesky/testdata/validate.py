"""Prints event-model's verdict on each data_keys object in a JSON list."""

import json
import sys

from event_model import DocumentNames, schema_validators

validator = schema_validators[DocumentNames.descriptor]
for data_keys in json.load(sys.stdin):
    descriptor = {"uid": "d", "run_start": "r", "time": 0, "data_keys": data_keys}
    print(json.dumps([error.message for error in validator.iter_errors(descriptor)]))
