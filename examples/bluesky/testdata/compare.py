"""Compares a file, as stock hdmf reads it, and its exported keys with the run."""

import json
import sys
import warnings
from pathlib import Path

from hdmf.backends.hdf5 import HDF5IO
from hdmf.common import get_manager

run, file, exported = sys.argv[1:]
documents = [json.loads(line) for line in Path(run).read_text().splitlines()]
(data_keys,) = [doc["data_keys"] for name, doc in documents if name == "descriptor"]
events = [doc for name, doc in documents if name == "event"]
assert json.loads(Path(exported).read_text()) == data_keys

warnings.simplefilter("error")
manager = get_manager()
HDF5IO.load_namespaces(manager.type_map, file)
with HDF5IO(file, "r", manager=manager) as io:
    primary = io.read()
    assert primary.time[:].tolist() == [e["time"] for e in events]
    assert primary.seq_num[:].tolist() == [e["seq_num"] for e in events]
    for key, description in data_keys.items():
        dataset = getattr(primary, key.replace("-", "_"))
        assert dataset.dtype.str == description["dtype_numpy"], key
        values = dataset[:].astype(str) if description["dtype"] == "string" else dataset[:]
        assert values.tolist() == [e["data"][key] for e in events], key
print(len(events), "events")
