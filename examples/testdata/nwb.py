"""Check the NWB example's files with PyNWB, and write the recording's twin.

Usage: nwb.py CLIP VIDEO.nwb SESSION.nwb TWIN.nwb
"""

import sys
import warnings
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pynwb
from hdmf.build import BuildManager
from pynwb.ecephys import ElectricalSeries

warnings.simplefilter("error")
clip_path, video_path, session_path, twin_path = sys.argv[1:]
CLIP = Path(clip_path).read_bytes()
START = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
SAMPLES = (np.arange(90000)[:, None] * np.arange(1, 65) % 2001 - 1000).astype("int16")


def twin(video_class):
    """Build what the record program writes."""
    nwb = pynwb.NWBFile(session_description="Three trials of a choice task.", identifier="session-1", session_start_time=START)
    probe = nwb.create_device(name="probe", description="A silicon probe.")
    for n in range(4):
        shank = nwb.create_electrode_group(name=f"shank{n}", description="One shank.", location="CA1", device=probe)
        for site in range(16):
            nwb.add_electrode(location="CA1", group=shank, rel_y=20.0 * site)
    region = nwb.create_electrode_table_region(list(range(64)), "Every channel.")
    nwb.add_acquisition(ElectricalSeries(name="raw", data=SAMPLES, electrodes=region, rate=30000.0, conversion=0.195e-6))
    video = np.frombuffer(CLIP, "uint8")
    nwb.add_acquisition(video_class(name="overhead", video=video, video__media_type="video/mp4", frame_times=np.arange(24) / 8))
    nwb.add_trial_column("correct", "Whether the choice was right.")
    for n in range(3):
        nwb.add_trial(float(n), n + 0.9, tags=["go", "left", "late"][: n + 1], correct=n != 1)
    for unit in range(4):
        nwb.add_unit(spike_times=[0.5 * s + 0.125 * unit for s in range(unit + 2)], electrodes=[16 * unit, 16 * unit + 1])
    return nwb


def values(nwb):
    raw, video = nwb.acquisition["raw"], nwb.acquisition["overhead"]
    columns = [(nwb.electrodes, "location group_name rel_y"), (nwb.trials, "start_time stop_time tags correct"), (nwb.units, "spike_times")]
    return [
        [nwb.identifier, nwb.session_start_time, raw.rate, raw.conversion, raw.unit, raw.data.dtype, raw.data.shape],
        [raw.data[:].tobytes(), list(raw.electrodes.data[:]), video.video[:].tobytes(), list(video.frame_times[:])],
        [[np.asarray(cell).tolist() for cell in table[name][:]] for table, names in columns for name in names.split()],
        [(group.name, group.device.name) for group in nwb.electrodes["group"][:]],
        [list(nwb.units["electrodes"][row].index) for row in range(4)],
    ]


for path in (video_path, session_path):
    assert pynwb.validate(path=path) == [], path

with pynwb.NWBHDF5IO(video_path) as io:
    nwb = io.read()
    video, wheel = nwb.acquisition["overhead"], nwb.acquisition["wheel"]
    assert video.video[:].tobytes() == CLIP
    assert video.camera is nwb.devices["camera"]
    assert (wheel.data.dtype, list(wheel.data[:])) == ("int16", [0, 3, 9, 14, 16])

with pynwb.NWBHDF5IO(session_path) as io:
    nwb = io.read()
    expected = twin(type(nwb.acquisition["overhead"]))
    for got, want in zip(values(nwb), values(expected), strict=True):
        assert got == want, (str(got)[:300], str(want)[:300])
    with pynwb.NWBHDF5IO(twin_path, "w", manager=BuildManager(io.manager.type_map)) as out:
        out.write(expected)

print("PyNWB", pynwb.__version__)
