"""Write a sound NWB file, and copies of it with one fault each, into a folder."""

import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
from hdmf.common import DynamicTable
from pynwb import NWBHDF5IO, NWBFile, TimeSeries


def sound(path, ragged_labels=False):
    nwb = NWBFile("A test.", "case", datetime(2024, 5, 17, 9, 30, tzinfo=UTC))
    series = TimeSeries(name="a", data=np.arange(9.0), unit="m", rate=1.0)
    nwb.add_acquisition(series)
    nwb.add_trial(2.0, 5.0, timeseries=[series])
    if ragged_labels:
        nwb.add_unit_column("cues", "What was shown.", enum=True, index=True)
        nwb.add_unit(cues=["go", "stop"])
    nwb.add_acquisition(DynamicTable(name="empty", description="No rows."))
    nwb.acquisition["empty"].add_column("x", "Nothing yet.", data=np.array([], dtype=int))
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


def start_at(file, text):
    del file["session_start_time"]
    file.create_dataset("session_start_time", data=text, dtype=h5py.string_dtype("ascii"))


def repeat_row_id(file):
    file["general/extracellular_ephys/electrodes/id"][:] = [0, 0, 1]


FAULTS = {
    "object-id": lambda file: file.copy("acquisition/a", "acquisition/b"),
    "row-id": repeat_row_id,
    "count-first": lambda file: reorder(file, "count", "idx_start", "timeseries"),
    "reference-first": lambda file: reorder(file, "timeseries", "idx_start", "count"),
    "offset": lambda file: start_at(file, "1890-03-02T08:00:00+00:53:28"),
    "offset-of-a-day": lambda file: start_at(file, "2020-03-04T10:11:12+24:00"),
    "year-0": lambda file: start_at(file, "0000-01-01T00:00:00Z"),
    "unsigned": lambda file: file["general"].create_dataset("count", data=np.uint8(1)),
}

folder = Path(sys.argv[1])
sound(folder / "sound")
sound(folder / "ragged-labels", ragged_labels=True)
for name, change in FAULTS.items():
    shutil.copy(folder / "sound", folder / name)
    with h5py.File(folder / name, "r+") as copy:
        change(copy)
