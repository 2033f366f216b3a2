"""Write the input of the two-photon example, or compare what PyNWB shows of pairs of files.

Usage: everyday.py input MOVIE.raw CELLS.json | everyday.py compare (GO.nwb PYTHON.nwb)...
"""

import json
import sys
import warnings
from pathlib import Path

import h5py
import numpy as np
import pynwb
from hdmf.container import AbstractContainer, Data

warnings.simplefilter("error")
# These are new in each run.
FRESH = {"identifier", "session_start_time", "timestamps_reference_time", "file_create_date"}


def write_input(movie, found):
    random = np.random.default_rng(1)
    random.integers(0, 256, (20, 64, 64), "uint8").tofile(movie)
    cells = [{"PixelMask": [{"X": 10 * n + i, "Y": n, "Weight": i / 4} for i in range(n + 2)]} for n in range(3)]
    Path(found).write_text(json.dumps({"Cells": cells, "Traces": (random.integers(0, 999, 60) / 8).tolist()}))


def plain(value, path_of):
    if isinstance(value, AbstractContainer):
        return path_of(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: plain(item, path_of) for key, item in value.items()}
    if isinstance(value, (np.ndarray, h5py.Dataset)) and value.dtype.kind in "iufV":
        return value[:].tolist()
    if hasattr(value, "__len__") and not isinstance(value, str):
        return [plain(item, path_of) for item in value[:]]
    return value


def shown(path):
    """Return every field of every object, but for the descriptions that each library makes up for tables."""
    assert pynwb.validate(path=path) == [], path
    with pynwb.NWBHDF5IO(path) as io:
        nwb = io.read()
        assert nwb.timestamps_reference_time == nwb.session_start_time and len(nwb.file_create_date) == 1

        def path_of(each):
            return io.manager.get_builder(each).path

        fields = {}
        for each in nwb.all_children():
            made_up = {"description"} if isinstance(each, Data) or each in (nwb.units, nwb.electrodes) else set()
            own = {name: value for name, value in each.fields.items() if name not in FRESH | made_up}
            own["type"] = each.neurodata_type if hasattr(each, "neurodata_type") else each.data_type
            if isinstance(each, pynwb.image.ImageSeries):
                own.setdefault("format", "raw")  # The schema's default, which PyNWB does not write.
            if isinstance(each, Data):
                own["data"] = each.data
            if isinstance(each, pynwb.TimeSeries):
                own["dtype"], own["compression"] = each.data.dtype.name, each.data.compression
            fields |= {(path_of(each), name): plain(value, path_of) for name, value in own.items()}
        return fields


command, *paths = sys.argv[1:]
if command == "input":
    write_input(*paths)
else:
    for ours, theirs in zip(map(shown, paths[::2]), map(shown, paths[1::2]), strict=True):
        for key in sorted(ours.keys() | theirs.keys()):
            if ours.get(key) != theirs.get(key):
                print(*key, str(ours.get(key))[:200], "is not", str(theirs.get(key))[:200])
        print("compared", "enough" if len(ours) > 50 else "too little")
