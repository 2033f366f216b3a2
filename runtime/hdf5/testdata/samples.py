"""Write the small files in samples/, and h5py's view of them. It needs libhdf5 2.

Usage: samples.py FOLDER

They serve where there is no Python, and as the seeds of the fuzz tests.
"""

import ctypes
import os
import sys

import h5py
import numpy as np
import view
from h5py import h5a, h5d, h5p, h5s, h5t
from random_files import LIBRARY, call, create, narrow_trees, share_messages


def fill(f):
    values = np.arange(42, dtype="<i2").reshape(6, 7)
    grid = f.create_dataset("grid", data=values)
    for name, options in {
        "single": {"chunks": (6, 7), "compression": "gzip", "fletcher32": True},
        "fixed": {"chunks": (3, 4), "compression": "lzf", "shuffle": True},
        "growing": {"chunks": (2, 4), "maxshape": (6, None), "fillvalue": 9},
        "free": {"chunks": (4, 4), "maxshape": (None, None), "scaleoffset": 0},
    }.items():
        f.create_dataset(f"chunks/{name}", (6, 7), "<i2", **options)[:4] = values[:4]
    text, ragged = h5py.string_dtype(), h5py.vlen_dtype("<f8")
    inner = np.dtype([("id", ">i4"), ("values", ragged), ("word", "S3")])
    rows = np.zeros(2, [("to", h5py.ref_dtype), ("text", text), ("items", inner, 2)])
    rows["to"], rows["text"], rows["items"]["word"] = grid.ref, "μs", "ab"
    for index in np.ndindex(2, 2):
        rows["items"]["values"][index] = np.array([10, 10.5])
    f["row"] = rows.dtype
    f.create_dataset("rows", data=rows, dtype=f["row"])
    regions = [grid.regionref[::2, 1:3], grid.regionref[values % 20 == 0]]
    f.attrs.create("regions", regions, dtype=h5py.regionref_dtype)
    f.attrs.update(long=np.longdouble(0.75), on=True, none=h5py.Empty("u1"), z=1j)
    f.attrs.create("level", 3, dtype=h5py.enum_dtype({"low": 0, "mid": 3}, ">i2"))
    for i in range(9):
        f[f"links/{i}"] = h5py.SoftLink("../grid")
        grid.attrs[str(i)] = f["chunks"].attrs[str(i)] = i
    f["links/hard"], f["links/far"] = f["links"], h5py.ExternalLink("far.h5", "/x")
    layout = h5py.VirtualLayout((2, 8), "<i4")
    layout[0, 1:] = h5py.VirtualSource(".", "grid", (6, 7))[2]
    layout[1, ::2] = h5py.VirtualSource(".", "grid", (6, 7))[:4, 0]
    f.create_virtual_dataset("virtual", layout, fillvalue=-1)


def constant(name):
    return h5t.typewrap(LIBRARY.H5Tcopy(ctypes.c_int64.in_dll(LIBRARY, name + "_g")))


def beyond_h5py(f):
    """What h5py cannot read back. samples_test.go has the values."""
    LIBRARY.H5Tcopy.restype = ctypes.c_int64
    grid = f.create_dataset("grid", (6, 7), "u1")
    grid.attrs["unit"] = 1
    refs, default = ctypes.create_string_buffer(4 * 64), ctypes.c_int64(0)
    space, at = grid.id.get_space(), [ctypes.byref(refs, 64 * i) for i in range(4)]
    space.select_hyperslab((1, 2), (2, 1), (3, 1), (1, 4))
    call("H5Rcreate_object", f.id, b"grid", default, at[1])
    call("H5Rcreate_region", f.id, b"grid", space, default, at[2])
    call("H5Rcreate_attr", f.id, b"grid", b"unit", default, at[3])
    reference = constant("H5T_STD_REF")
    d = h5d.create(f.id, b"references", reference, h5s.create_simple((3,)))
    call("H5Dwrite", d, reference, default, default, default, refs)
    a = h5a.create(f.id, b"to attribute", reference, h5s.create(h5s.SCALAR))
    call("H5Awrite", a, reference, at[3])

    def store(name, t, data, plist=None):
        n = len(data) // t.get_size()
        d = h5d.create(f.id, name.encode(), t, h5s.create_simple((n,)), plist)
        call("H5Dwrite", d, t, default, default, default, data)

    def sized(t, size):
        t = t.copy()
        t.set_size(size)
        t.set_precision(8 * size)
        return t

    store("complex", constant("H5T_COMPLEX_IEEE_F32LE"), np.complex64(1 - 2j).tobytes())
    store("bfloat16", constant("H5T_FLOAT_BFLOAT16LE"), bytes.fromhex("c0bf 807f 0100"))
    store("bits", h5t.STD_B16BE, b"\x12\x34")
    store("time", h5t.UNIX_D32LE, b"\xfe\xff\xff\xff")
    store("24 bits", sized(h5t.STD_I32BE, 3), b"\xff\xff\xfe\x01\x02\x03")
    wide = [n.to_bytes(16, "little", signed=True) for n in (-5, 2**63)]
    store("128 bits", sized(h5t.STD_I64LE, 16), b"".join(wide))
    f["thirds"] = np.array([3, 1], np.longdouble) / 3
    f.attrs["third"] = np.longdouble(1) / 3
    spaces = h5t.FORTRAN_S1.copy()
    spaces.set_size(4)
    store("spaces", spaces, b" a  ")
    early = h5p.create(h5p.DATASET_CREATE)
    early.set_chunk((2,))
    early.set_alloc_time(h5d.ALLOC_TIME_EARLY)
    store("implicit", h5t.STD_U8LE, b"12345", early)


def main(folder):
    os.chdir(folder)
    formats = {
        "earliest.h5": ("EARLIEST", narrow_trees),
        "shared.h5": ("V110", share_messages),
        "latest.h5": ("LATEST", lambda plist: plist.set_userblock(512)),
    }
    for name, how in formats.items():
        with create(name, *how) as f:
            fill(f)
    view.main("view.json", *formats)
    with create("beyond.h5", "LATEST") as f:
        beyond_h5py(f)


if __name__ == "__main__":
    main(*sys.argv[1:])
