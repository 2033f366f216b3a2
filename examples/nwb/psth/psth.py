"""Do the job of main.go with PyNWB.

Usage: psth.py FILE.nwb
"""

import sys
from bisect import bisect_left

import fsspec
import h5py
import numpy as np
from pynwb import NWBHDF5IO, TimeSeries


def values_between(series: TimeSeries, start: float, stop: float) -> np.ndarray:
    """Unlike get_timestamps and get_data_in_units, this does not hold the whole series."""
    if series.timestamps is not None:
        first, end = (bisect_left(series.timestamps, t) for t in (start, stop))
    else:
        first, end = (max(int(np.ceil((t - series.starting_time) * series.rate)), 0) for t in (start, stop))
    values = series.data[first:end].astype("float64") * series.conversion
    if getattr(series, "channel_conversion", None) is not None:
        values *= series.channel_conversion[:].reshape(-1, *[1] * (values.ndim - 2))
    return np.asarray(values + series.offset)


def main() -> None:
    with fsspec.open(sys.argv[1]) as stream, NWBHDF5IO(file=h5py.File(stream)) as io:
        file = io.read()
        onsets = file.trials["start_time"][:]
        edges = onsets[:, None] + np.arange(9) / 8
        for unit, spikes in enumerate(file.units["spike_times"][:]):
            counts = np.diff(np.searchsorted(spikes, edges)).sum(axis=0)
            print("unit", unit, counts)

        found = [each for each in file.all_children() if isinstance(each, TimeSeries)]
        by_path = {io.manager.get_builder(series).path.removeprefix("root"): series for series in found}
        for path, series in sorted(by_path.items()):
            for onset in onsets:
                values = values_between(series, onset, onset + 1)
                if values.size:
                    print(f"{path} at {onset:g}: {values.min():.4g} to {values.max():.4g}")


if __name__ == "__main__":
    main()
