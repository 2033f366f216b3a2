"""tables.py make FOLDER writes PyNWB's tables; tables.py show FILE PATH... prints them as PyNWB reads them."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
import pynwb
from hdmf.common import VectorIndex
from pynwb import NWBHDF5IO, H5DataIO, NWBFile
from pynwb.ophys import PlaneSegmentation
from pynwb.testing.mock.ophys import mock_ImagingPlane


def make(folder):
    nwb = NWBFile("A test.", "tables", datetime(2024, 5, 17, 9, 30, tzinfo=UTC))
    nwb.add_trial_column("angle", "Degrees.", enum=True)
    nwb.add_trial_column("cues", "What was shown.", enum=True, index=True)
    nwb.add_trial_column("licks", "Times.", index=True)
    nwb.add_trial(0.0, 0.5, angle=45, cues=["go", "stop"], licks=[1.0, 2.0])
    nwb.add_trial(1.0, 1.5, angle=90, cues=["stop"], licks=[3.0])
    rois = PlaneSegmentation(
        name="rois", description="Cells.", imaging_plane=mock_ImagingPlane(nwbfile=nwb)
    )
    rois.add_roi(pixel_mask=[(0, 1, 0.5)])
    rois["pixel_mask"].target.set_data_io(
        H5DataIO, {"compression": "lzf", "maxshape": (None,)}
    )
    nwb.create_processing_module("ophys", "Imaging.").add(rois)
    with NWBHDF5IO(folder / "own.nwb", "w") as io:
        io.write(nwb)
    with h5py.File(folder / "own.nwb", "r+") as file:
        trials = file["intervals/trials"]
        trials.move("licks_index", "licks_idx")
        # hdmf overlooks the index of an EnumData unless its name sorts first.
        trials.move("cues_index", "cue_ends")
        side = trials.create_dataset(
            "side", data=[1, 2], dtype=h5py.enum_dtype({"left": 1, "right": 2}, "u1")
        )
        side.attrs.update(
            neurodata_type="VectorData",
            namespace="hdmf-common",
            description="The choice.",
        )
        trials.attrs["colnames"] = [*trials.attrs["colnames"], "side"]


def make_linked(folder):
    """Write a shallow copy, whose columns are external links."""
    nwb = NWBFile("A test.", "tables", datetime(2024, 5, 17, 9, 30, tzinfo=UTC))
    nwb.add_trial(0.0, 0.5, tags=["a", "b"])
    nwb.add_trial(1.0, 1.5, tags=[])
    with NWBHDF5IO(folder / "base.nwb", "w") as io:
        io.write(nwb)
    with (
        NWBHDF5IO(folder / "base.nwb") as source,
        NWBHDF5IO(folder / "linked.nwb", "w", manager=source.manager) as io,
    ):
        io.write(source.read().copy())


def cell(column, row):
    """Take a ragged cell one element at a time, since hdmf cannot look up labels that are out of order."""
    if isinstance(column, VectorIndex):
        return [
            cell(column.target, i)
            for i in range(column.data[row - 1] if row else 0, column.data[row])
        ]
    return np.asarray(column[row]).tolist()


def show(path, names):
    # PyNWB's validator rejects its own index of an EnumData.
    errors = [e for e in pynwb.validate(path=path) if "got 'EnumData'" not in str(e)]
    assert not errors, errors
    with NWBHDF5IO(path) as io:
        tables = {o.name: o for o in io.read().objects.values()}
        for table in map(tables.get, names):
            for row in range(len(table)):
                print(json.dumps([cell(table[name], row) for name in table.colnames]))


if sys.argv[1] == "make":
    make(Path(sys.argv[2]))
    make_linked(Path(sys.argv[2]))
else:
    show(sys.argv[2], sys.argv[3:])
