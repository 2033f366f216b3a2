"""Write a sound NWB file, and copies of it with one fault each, into a folder."""

import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
from pynwb import NWBHDF5IO, NWBFile, TimeSeries


def sound(path):
    nwb = NWBFile("A test.", "case", datetime(2024, 5, 17, 9, 30, tzinfo=UTC))
    series = TimeSeries(name="a", data=np.arange(9.0), unit="m", rate=1.0)
    nwb.add_acquisition(series)
    nwb.add_trial(2.0, 5.0, timeseries=[series])
    group = nwb.create_electrode_group("shank", "One shank.", "CA1", nwb.create_device("probe"))
    for _ in range(3):
        nwb.add_electrode(group=group, location="CA1")
    with NWBHDF5IO(path, "w") as io:
        io.write(nwb)


def reorder(file, *order):
    trials = file["intervals/trials"]
    attributes = dict(trials["timeseries"].attrs)
    cell = {"idx_start": 2, "count": 3, "timeseries": file["acquisition/a"].ref}
    dtype = [(key, h5py.ref_dtype if key == "timeseries" else "i4") for key in order]
    del trials["timeseries"]
    trials["timeseries"] = np.array([tuple(cell[key] for key in order)], dtype)
    trials["timeseries"].attrs.update(attributes)
    trials["timeseries_index"].attrs["target"] = trials["timeseries"].ref


def offset_with_seconds(file):
    del file["session_start_time"]
    file.create_dataset("session_start_time", data="1890-03-02T08:00:00+00:53:28", dtype=h5py.string_dtype("ascii"))


def repeat_row_id(file):
    file["general/extracellular_ephys/electrodes/id"][:] = [0, 0, 1]


FAULTS = {
    "object-id": lambda file: file.copy("acquisition/a", "acquisition/b"),
    "row-id": repeat_row_id,
    "count-first": lambda file: reorder(file, "count", "idx_start", "timeseries"),
    "reference-first": lambda file: reorder(file, "timeseries", "idx_start", "count"),
    "offset": offset_with_seconds,
}

folder = Path(sys.argv[1])
sound(folder / "sound")
for name, change in FAULTS.items():
    shutil.copy(folder / "sound", folder / name)
    with h5py.File(folder / name, "r+") as copy:
        change(copy)
