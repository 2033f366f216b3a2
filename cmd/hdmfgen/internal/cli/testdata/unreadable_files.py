"""Change clean.nwb in ways that the schema allows and PyNWB cannot read.

Prints the name of each new file, the place of its fault, and whether PyNWB reads it.
"""

import shutil
import warnings

import h5py
import numpy as np
from pynwb import NWBHDF5IO

warnings.simplefilter("ignore")
TRIALS = "/intervals/trials"


def member(path, value):
    return path, lambda f: f.__setitem__(path, value(f) if callable(value) else value)


def attribute(path, name, value):
    return f"{path}@{name}", lambda f: f[path].attrs.create(name, value)


def column(name):
    def change(f):
        if name not in f[TRIALS]:
            f[TRIALS][name] = [1, 2]
        f[TRIALS].attrs["colnames"] = [*f[TRIALS].attrs["colnames"], name]

    return TRIALS + "@colnames", change


CHANGES = [
    ("/acquisition/raw", lambda f: f.pop("acquisition/raw/starting_time")),
    attribute("/acquisition/speed/data", "continuity", "mostly"),
    member("/analysis/relative", h5py.SoftLink(".")),
    member("/acquisition/raw/relative", h5py.SoftLink("data")),
    member("/acquisition/twin", h5py.SoftLink("/acquisition/raw")),
    member("/acquisition/twin", h5py.ExternalLink("clean.nwb", "/acquisition/raw")),
    member("/acquisition/raw/up", h5py.SoftLink("/acquisition")),
    member("/acquisition/raw/up", lambda f: f["acquisition"]),
    member("/analysis/x", np.void(b"abc")),
    member("/analysis/x", np.dtype("i2")),
    member("/analysis/x", lambda f: f["acquisition"].ref),
    member("/analysis/x", np.bytes_(b"caf\xe9")),
    attribute("/analysis", "x", np.bytes_(b"caf\xe9")),
    attribute("/analysis", "x", h5py.Reference()),
    attribute("/acquisition/video", "neurodata_type", 5),
    attribute("/", "nwb_version", "1.0.5"),
    attribute("/", "nwb_version", "latest"),
    member("/specifications/x", 1),
    member("/specifications/core/x", 1),
    ("/specifications/x", lambda f: f.create_group("specifications/x")),
    column("id"),
    column("tags_index"),
    column("untyped"),
]

for i, (place, change) in enumerate(CHANGES):
    name = shutil.copy("clean.nwb", f"unreadable{i}.nwb")
    with h5py.File(name, "r+") as f:
        change(f)
    try:
        with NWBHDF5IO(name, load_namespaces="specifications" in place) as io:
            io.read()
        print(name, place, "reads")
    except Exception:  # noqa: BLE001 - it fails with all kinds
        print(name, place, "fails")
