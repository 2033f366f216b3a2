"""Write 2,000 series with an array of 256 MiB among them. Usage: large_file.py FILE"""

import sys
from datetime import UTC, datetime

import numpy as np
from pynwb import NWBHDF5IO, NWBFile, TimeSeries

start = datetime(2026, 3, 14, tzinfo=UTC)
nwb = NWBFile(session_description="Large.", identifier="l", session_start_time=start)
for i in range(2000):
    data = np.arange(i, i + 100, dtype="float32")
    nwb.add_acquisition(TimeSeries(name=f"series{i:05}", data=data, unit="V", rate=1.0))
    if i == 1000:
        raw = np.zeros((2**21, 64), "int16")
        nwb.add_acquisition(TimeSeries(name="raw", data=raw, unit="V", rate=1.0))
with NWBHDF5IO(sys.argv[1], "w") as io:
    io.write(nwb)
