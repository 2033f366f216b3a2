"""Do the job of main.go with PyNWB.

Usage: ecephys.py FILE.nwb
"""

import sys
from datetime import datetime
from uuid import uuid4

import numpy as np
from hdmf.common import VectorData
from hdmf.data_utils import extend_data
from pynwb import NWBHDF5IO, H5DataIO, NWBFile, TimeSeries
from pynwb.ecephys import ElectricalSeries
from pynwb.epoch import TimeIntervals


def growable(dtype: str, *row: int) -> H5DataIO:
    return H5DataIO(np.empty((0, *row), dtype), maxshape=(None, *row), compression="gzip" if row else None)


def main() -> None:
    file = NWBFile("A choice task.", str(uuid4()), datetime.now().astimezone())
    probe = file.create_device(name="probe")
    tetrode = file.create_electrode_group(name="tetrode", description="Four wires.", location="CA1", device=probe)
    for _ in range(4):
        file.add_electrode(location="CA1", group=tetrode)
    columns = [VectorData(name=name, description=name, data=growable("f8")) for name in ("start_time", "stop_time")]
    file.trials = TimeIntervals(name="trials", description="Trials.", id=growable("i8"), columns=columns)

    wires = file.create_electrode_table_region([0, 1, 2, 3], "All wires.")
    raw = ElectricalSeries(name="raw", data=growable("i2", 4), electrodes=wires, rate=30000.0, conversion=0.195e-6)
    file.add_acquisition(raw)
    file.add_acquisition(TimeSeries(name="wheel", data=growable("f8"), unit="degrees", timestamps=growable("f8")))
    with NWBHDF5IO(sys.argv[1], "w-") as io:
        io.write(file)

    with NWBHDF5IO(sys.argv[1], "r+") as io:
        file = io.read()
        raw, wheel = file.acquisition["raw"], file.acquisition["wheel"]
        for now in (0.0, 1.0, 2.0):
            extend_data(raw.data, np.tile([-80, 5, 20, 100 * now], (30000, 1)))
            extend_data(wheel.timestamps, np.array([now + 0.25, now + 0.5]))
            extend_data(wheel.data, np.array([10 * now, 10 * now + 4]))
            file.add_trial(now, now + 0.9)
            raw.data.file.flush()
        file.add_unit(spike_times=[0.2, 0.7, 1.2, 2.2, 2.3])
        io.write(file)


if __name__ == "__main__":
    main()
