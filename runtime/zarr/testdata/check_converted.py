"""Open files that were converted from hdmf-zarr's stores, and print what is in them."""

import sys
import warnings
from pathlib import Path

import hdmf.common
import pynwb

warnings.simplefilter("ignore")
for path in map(Path, sys.argv[1:]):
    if ".nwb" in path.name:
        with pynwb.NWBHDF5IO(path) as io:
            nwb = io.read()
            group = nwb.electrodes["group"][0]
            print(path.name, len(nwb.electrodes), group.name, group.device.name, len(nwb.units.to_dataframe()))
    else:
        with hdmf.common.get_hdf5io(path, "r") as io:
            print(path.name, len(io.read().id))
