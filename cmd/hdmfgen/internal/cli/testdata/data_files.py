"""Write the data files that the tests of the file commands read, into a folder."""

import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import h5py
import numpy as np
from hdmf.common import AlignedDynamicTable, DynamicTable
from pynwb import NWBHDF5IO, H5DataIO, NWBFile, TimeSeries
from pynwb.ecephys import ElectricalSeries
from pynwb.file import Subject
from pynwb.image import ImageSeries

out = Path(sys.argv[1])
BLOB = bytes(range(256)) * 4


def clean():
    nwb = NWBFile("A session.", "s1", datetime(2024, 5, 17, 9, 30, tzinfo=UTC), experimenter=["A", "B"], keywords=["k"])
    nwb.subject = Subject(subject_id="m1", age="P90D", date_of_birth=datetime(2024, 2, 17, tzinfo=UTC))
    device = nwb.create_device("probe")
    shank = nwb.create_electrode_group("shank", "A shank.", "CA1", device, position=(1.0, 2.0, 3.0))
    for _ in range(4):
        nwb.add_electrode(group=shank, location="CA1")
    samples = H5DataIO(np.arange(8000, dtype="i2").reshape(-1, 4), compression="gzip", shuffle=True, chunks=(500, 4))
    electrodes = nwb.create_electrode_table_region([0, 1, 2, 3], "All.")
    nwb.add_acquisition(ElectricalSeries(name="raw", data=samples, electrodes=electrodes, rate=1e3))
    speed = TimeSeries(name="speed", data=[0.5, np.nan, 2.0], unit="m/s", timestamps=[0.0, 1.0, 2.0])
    nwb.add_acquisition(speed)
    nwb.add_acquisition(TimeSeries(name="angle", data=np.zeros(3), unit="rad", timestamps=speed))
    nwb.add_acquisition(ImageSeries(name="video", external_file=["a.mp4"], starting_frame=[0], format="external", rate=30.0))
    nwb.add_trial_column("=note", "Free text.")
    for i, note in enumerate(["=1+1", 'a,"b"\n\x1b[2J']):
        nwb.add_trial(start_time=i - 1.0, stop_time=i + 0.5, tags=["go"] * i, **{"=note": note})
    nwb.add_epoch(0.0, 1.5, ["first"], [speed])
    nwb.add_unit(spike_times=[0.25, 0.5], electrodes=[0, 1], waveforms=[[[1.0, 2.0]], [[3.0, 4.0], [5.0, 6.0]]])
    nwb.add_unit(spike_times=[1.5], electrodes=[3], waveforms=[[[7.0, 8.0]]])
    side = DynamicTable(name="side", description="More.")
    side.add_column("x", "A number.")
    side.add_row(x=5)
    aligned = AlignedDynamicTable(name="aligned", description="Side by side.", category_tables=[side])
    nwb.create_processing_module("tables", "Tables.").add(aligned)
    with NWBHDF5IO(out / "clean.nwb", "w") as io:
        io.write(nwb)


def changed(name):
    return h5py.File(shutil.copy(out / "clean.nwb", out / name), "r+")


def unknown_filter(group, name):
    """Make a dataset that needs a filter from HDF5's range for testing."""
    data = group.create_dataset(name, (4,), "f8", chunks=(4,), compression=300, allow_unknown_filter=True)
    data.id.write_direct_chunk((0,), b"compressed")
    return data


def spoiled():
    with changed("faulty.nwb") as f:
        f["units/spike_times_index"][:] = [3, 2]
        f["units/electrodes"][2] = 4
        f["acquisition/raw/data"].attrs["unit"] = "amps"
        del f["acquisition/speed"].attrs["namespace"]
        f["general/\x1b[2J"] = 1
    with changed("extra.nwb") as f:
        f["general"].attrs["mood"] = "good"
    with changed("bare.nwb") as f:
        del f["specifications"], f.attrs[".specloc"]
    with changed("lost-source.nwb") as f:
        del f["specifications/core/2.9.0/nwb.base"]
    with changed("cycle.nwb") as f:
        f["analysis/a"], f["analysis/b"] = h5py.SoftLink("/analysis/b"), h5py.SoftLink("/analysis/a")
    with changed("filter.nwb") as f:
        attrs = dict(f["acquisition/speed/data"].attrs)
        del f["acquisition/speed/data"]
        unknown_filter(f, "acquisition/speed/data").attrs.update(attrs)
    for name, target in [("linked.nwb", "clean.nwb"), ("unlinked.nwb", "gone.nwb")]:
        with changed(name) as f:
            del f["acquisition/speed/data"]
            f["acquisition/speed/data"] = h5py.ExternalLink(target, "/acquisition/speed/data")
    with changed("damaged.nwb") as f:
        f["acquisition/raw/data"].id.write_direct_chunk((500, 0), b"not gzip")


def odd():
    with h5py.File(out / "odd.h5", "w", userblock_size=512) as f:
        f["dates"] = np.array([86400, "NaT"], "M8[s]").astype(h5py.opaque_dtype("M8[s]"))
        f["blob"] = np.frombuffer(BLOB, "V1")
        f["scalar blob"] = np.void(BLOB)
        f["a@b"] = np.arange(12, dtype=">i2").reshape(2, 3, 2)
        f["a@b"].attrs["c@d"] = np.array([1.5, np.inf], "f2")
        f["pairs"] = np.array([(-1, b"@x"), (2, b"y")], [("n", "i1"), ("s", "S2")])
        f["text"] = "line\n\x1b]0;title\x07\x9b"
        f["complex"] = np.complex64(1 + 2j)
        f["nothing"] = h5py.Empty("f4")
        f["type"] = np.dtype("u2")
        f.create_dataset("grow", data=np.arange(4000.0), chunks=(1000,), maxshape=(None,), fletcher32=True, fillvalue=3)
        f.create_dataset("lzf", data=np.zeros(100), compression="lzf")
        group = f.create_group("group")
        group["again"], group["self"] = f["pairs"], group
        group["soft"], group["dangling"] = h5py.SoftLink("/blob"), h5py.SoftLink("/gone")
        group["far"] = h5py.ExternalLink("other.h5", "/x")
        group.attrs["to"] = f["text"].ref
        f["frames/id"], f["frames/jpeg"], f["frames/jpeg_index"] = [0, 1], np.frombuffer(b"\xff\xd8abc", "V1"), [2, 5]
        f["frames"].attrs["colnames"] = ["jpeg"]
        f["frames/jpeg_index"].attrs["target"] = f["frames/jpeg"].ref


clean()
spoiled()
odd()
