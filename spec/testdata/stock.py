"""Say what stock PyNWB makes of objects stored under a cached extension.

Reads {"Cache": {...}, "Objects": {type: Python statement}} from the file named
first, and works in that file's folder. Prints {type: what went wrong, or ""}.
"""

import json
import sys
import warnings
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
import pynwb
from hdmf.build import BuildManager
from hdmf.validate import ValidatorMap

TAGGED = h5py.opaque_dtype(np.dtype("M8[ns]"))
job_path = Path(sys.argv[1])
job = json.loads(job_path.read_text())
cache = job["Cache"]


def put_blob(parent, attribute, shape=(6,)):
    kind = h5py.h5t.create(h5py.h5t.OPAQUE, 1)
    kind.set_tag(b"NUMPY:|u1")
    space = h5py.h5s.create_simple(shape)
    values = np.frombuffer(b"\x89PNG\0\0", "V1").reshape(shape)
    if attribute:
        h5py.h5a.create(parent.id, b"x", kind, space).write(values, mtype=kind)
    else:
        dataset = h5py.h5d.create(parent.id, b"x", kind, space)
        dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, values, mtype=kind)


def write(path, type_name, statement):
    path.write_bytes(empty.read_bytes())
    with h5py.File(path, "a") as f:
        for name, text in cache["Sources"].items():
            f[f"specifications/{cache['Name']}/{cache['Version']}/{name}"] = text
        g = f["acquisition"].create_group("object")
        g.attrs.update(neurodata_type=type_name, namespace=cache["Name"], object_id="1")
        exec(statement, globals() | {"np": np, "g": g})  # noqa: S102 (the test's own statements)


def trouble(path, type_map):
    with pynwb.NWBHDF5IO(path, manager=BuildManager(type_map), load_namespaces=False) as io:
        if io.read().acquisition["object"].x is None:
            return "x is lost"
        namespace = type_map.namespace_catalog.get_namespace(cache["Name"])
        builder = io.read_builder()["acquisition"]["object"]
        return "; ".join(map(str, ValidatorMap(namespace).validate(builder)))


warnings.simplefilter("error")
empty = job_path.with_name("empty.nwb")
with pynwb.NWBHDF5IO(empty, "w") as io:
    nwb = pynwb.NWBFile("d", "id", datetime(2020, 1, 1, tzinfo=UTC))
    nwb.create_device("probe")
    io.write(nwb)

# The first file goes the whole way, as it would for a user, and is exported.
first = job_path.with_name("first.nwb")
write(first, "Blob", job["Objects"]["Blob"])
assert not pynwb.validate(path=first)
with pynwb.NWBHDF5IO(first) as io:
    assert io.read().acquisition["object"].x[:].tobytes() == b"\x89PNG\0\0"
    type_map = io.manager.type_map
    with pynwb.NWBHDF5IO(job_path.with_name("exported.nwb"), "w") as out:
        out.export(src_io=io, write_args={"link_data": False})

results = {}
for type_name, statement in job["Objects"].items():
    path = job_path.with_name(type_name + ".nwb")
    write(path, type_name, statement)
    try:
        results[type_name] = trouble(path, type_map)
    except Exception as error:  # noqa: BLE001 (hdmf raises all kinds)
        results[type_name] = f"{type(error).__name__}: {error}"[-200:]
json.dump(results, sys.stdout)
