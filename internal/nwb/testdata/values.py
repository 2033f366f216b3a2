"""Change the file that Go wrote as PyNWB and other writers would have, or print it."""

import sys

import h5py
import pynwb

action, path = sys.argv[1:]
if action == "change":
    with pynwb.NWBHDF5IO(path, "a") as io:
        nwb = io.read()
        gauge = type(nwb.acquisition["exact"])
        nwb.add_acquisition(gauge(name="python", offset=3600.0001, readings=[0.1, 0.2]))
        nwb.add_unit(spike_times=[0.5], waveform_mean=[1.0, 2.5])
        io.write(nwb)
    with h5py.File(path, "r+") as file:
        del file["file_create_date"], file["session_start_time"]
        file.create_dataset("file_create_date", data=[b"2024-05-17T09:30:00Z"], dtype="S20", maxshape=(None,))
        file["session_start_time"] = "2020-03-04T10:11:12"
else:
    with pynwb.NWBHDF5IO(path) as io:
        nwb = io.read()
        print([date.isoformat() for date in nwb.file_create_date], nwb.acquisition["exact"].readings[:].tolist())
