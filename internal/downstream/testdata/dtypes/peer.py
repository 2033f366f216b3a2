"""Checks that h5py and zarr-python see each pinned type, and the same bits."""

import base64
import json
import warnings
from pathlib import Path

import h5py
import numpy as np
import zarr

warnings.simplefilter("ignore")  # zarr-python warns of each type outside the core specification
equal = 0


def expected(case):
    pinned = np.dtype(case["Typestr"])
    if case["Strings"]:
        return np.array(case["Strings"], pinned)
    little = np.frombuffer(base64.b64decode(case["Bits"]), pinned.newbyteorder("<"))
    return little.byteswap().view(pinned) if pinned.byteorder == ">" else little


def same(where, got, want):
    global equal
    if got.dtype == want.dtype and got.tobytes() == want.tobytes():
        equal += 1
    else:
        print(f"{where}: {got.dtype.str} {got!r}, want {want.dtype.str} {want!r}")


def read_attribute(attributes, name):
    """Reads without the step to a NumPy scalar, which has no byte order."""
    attribute = attributes.get_id(name)
    value = np.empty(attribute.shape, attribute.dtype)
    attribute.read(value, mtype=h5py.h5t.py_create(attribute.dtype))
    return value


def check_hdf5(file, i, want):
    for place, got, part in [
        ("array", file[f"array{i}"][...], want),
        ("scalar", file[f"scalar{i}"][...], want[3:]),
        ("member", file[f"rows{i}"][...]["member"], want),
        ("list", read_attribute(file.attrs, f"list{i}"), want[:3]),
        ("one", read_attribute(file.attrs, f"one{i}"), want[:1]),
    ]:
        if want.dtype.kind == "U":  # HDF5 has no UTF-32
            got = np.array([text.decode() for text in got.flat], want.dtype)
        same(f"HDF5 {place}{i}", got, part)


def check_zarr(version, i, want):
    for place, part in [("array", want), ("scalar", want[3:]), ("rows", want)]:
        array = zarr.open_array(f"v{version}.zarr/{place}{i}", mode="r")
        got = np.asarray(array[...], array.dtype)
        got = got["member"] if place == "rows" else got
        if version == 3:  # byte order is a codec's there, and no part of the type
            if place != "rows" and want.dtype.byteorder == ">" and array.serializer.to_dict()["configuration"]["endian"] != "big":
                print(f"Zarr v3 {place}{i} is not big-endian")
            if got.dtype != part.dtype:
                got = got.byteswap().view(got.dtype.newbyteorder())
        same(f"Zarr v{version} {place}{i}", got, part)


with h5py.File("all.h5") as file:
    for i, case in enumerate(json.loads(Path("cases.json").read_text())):
        check_hdf5(file, i, expected(case))
        check_zarr(2, i, expected(case))
        check_zarr(3, i, expected(case))
print(equal, "equal")
