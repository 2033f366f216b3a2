"""Write legal but unusual HDF5 files into a folder, or check the copies of them there."""

import sys
from pathlib import Path

import h5py
import numpy as np

out = Path(sys.argv[2])
WORDS = [f"column {i}" for i in range(6000)]
CORNERS = [(5, 5), (4_000_000, 123_456), (9_999_999, 999_999)]
ARRAYS = ["fixed", "grows first", "grows last", "grows both"]


def write():
    with h5py.File(out / "unusual.h5", "w", libver=("v110", "v110"), userblock_size=1024) as f:
        f.create_dataset("unwritten", (20,), "f4")
        f.create_dataset("lzf text", data=WORDS, compression="lzf", shuffle=True)
        f["numbers"] = [1]
        group = f.create_group("group")
        for o in (f, f["numbers"], group):
            o.attrs["words"] = WORDS
            o.attrs["bytes"] = np.full(70_000, 7, "u1")
        f.create_group("refers").attrs["many"] = np.array([group.ref] * 9000, h5py.ref_dtype)
    with h5py.File(out / "sparse.h5", "w", libver=("v110", "v110")) as f:
        for name, most in zip(ARRAYS, [None, (None, 10**6), (10**7, None), (None, None)], strict=True):
            # Some indexes of chunks take time for each chunk that there could be.
            shape, chunks = ((10**7, 10**6), (100, 100)) if most == (None, None) else ((9000, 4000), (100, 100))
            limit = most and tuple(m and n for m, n in zip(most, shape, strict=True))
            d = f.create_dataset(name, shape, "i1", chunks=chunks, maxshape=limit, fillvalue=-1, compression="gzip")
            for i, (x, y) in enumerate(CORNERS):
                d[x % shape[0], y % shape[1]] = i


def check(suffix):
    with h5py.File(out / f"unusual{suffix}") as f:
        assert not f["unwritten"][:].any()
        assert list(f["lzf text"].asstr()[:]) == WORDS
        for o in (f, f["numbers"], f["group"]):
            assert list(o.attrs["words"]) == WORDS
            assert o.attrs["bytes"].tobytes() == b"\7" * 70_000
        assert f[f["refers"].attrs["many"][-1]].name == "/group"
    with h5py.File(out / f"sparse{suffix}") as f:
        for d in f.values():
            assert [d[x % d.shape[0], y % d.shape[1]] for x, y in CORNERS] == [0, 1, 2], d.name
            assert d[1000, 1000] == -1
    print("checked", suffix)


if sys.argv[1] == "write":
    write()
else:
    for ending in sys.argv[3:]:
        check(ending)
