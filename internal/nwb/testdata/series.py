"""Print as JSON the series that PyNWB finds in each file, and save their times and values.

Usage: series.py FOLDER FILE...

Each array is a file of float64 in FOLDER. A file that PyNWB cannot read is left out.
"""

import itertools
import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pynwb

warnings.simplefilter("ignore")
numbers = itertools.count()


def save(compute, *args):
    """Describe the result of compute, or return None if it has no numbers."""
    try:
        result = np.asarray(compute(*args))
    except (TypeError, ValueError):
        return None
    path = Path(sys.argv[1], str(next(numbers)))
    result.astype("<f8").tofile(path)
    return {"File": str(path), "Single": result.dtype == np.float32}


def in_units(series, stored):
    """PyNWB does not read the channel_conversion of a SpikeEventSeries, so that is applied here."""
    if isinstance(series, pynwb.ecephys.SpikeEventSeries) and "channel_conversion" in stored:
        assert series.channel_conversion is None
        factors = stored["channel_conversion"].data[:]
        return (series.get_data_in_units() - series.offset) * factors[:, None] + series.offset
    return series.get_data_in_units()


files = {}
for path in sys.argv[2:]:
    try:
        io = pynwb.NWBHDF5IO(path)
        nwb = io.read()
    except Exception:  # noqa: BLE001, S112
        continue
    files[path] = {}
    for series in nwb.all_children():
        if isinstance(series, pynwb.TimeSeries):
            stored = io.manager.get_builder(series)
            files[path][stored.path.removeprefix("root")] = {
                "Times": save(series.get_timestamps),
                "Values": save(in_units, series, stored),
            }
    io.close()
json.dump(files, sys.stdout)
