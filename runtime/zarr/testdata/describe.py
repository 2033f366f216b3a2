"""Print as JSON what zarr-python, version 2 or 3, reads from a store.

Usage: describe.py STORE [files] [consolidated]
"""

import base64
import hashlib
import json
import sys
import warnings

import numpy as np
import zarr


def plain(value):
    """Spell a value as package element does, with a reference as its path."""
    if isinstance(value, (np.datetime64, np.timedelta64)):
        return int(value.astype("i8"))
    if isinstance(value, np.void) and not value.dtype.names:
        return base64.b64encode(value.tobytes()).decode()
    if isinstance(value, (np.ndarray, np.void, list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, dict):
        return value["path"]
    return "" if value is None else value


def describe(array):
    values = np.asarray(array[...]).reshape(-1)
    dtype = np.dtype(array.dtype)
    if dtype.names or dtype.kind in "OTSU":
        content = plain(values)
    else:
        content = hashlib.sha256(values.astype(dtype.newbyteorder("<")).tobytes()).hexdigest()
    name = "struct" if dtype.names else "object" if dtype.kind in "OT" else dtype.str
    return {"shape": list(array.shape), "type": name, "content": content, "attrs": dict(array.attrs)}


def walk(group, path, out):
    for name, array in group.arrays():
        out[f"{path}/{name}"] = describe(array)
    for name, member in group.groups():
        walk(member, f"{path}/{name}", out)
    return out


def read(store, consolidated=False):
    if consolidated:
        return walk(zarr.open_consolidated(store, mode="r"), "", {})
    options = {} if zarr.__version__ < "3" else {"use_consolidated": False}
    return walk(zarr.open_group(store, mode="r", **options), "", {})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([read(sys.argv[1], way == "consolidated") for way in sys.argv[2:]]))
