"""Check with PyNWB that killed recorders' files hold what was saved.

Usage: recorded.py (FILE STEPS)...
"""

import sys
import warnings

import numpy as np
import pynwb

warnings.simplefilter("error")
pairs = list(zip(sys.argv[1::2], map(int, sys.argv[2::2]), strict=True))
for path, steps in pairs:
    # The cached schema is PyNWB's own, and slow to load again.
    with pynwb.NWBHDF5IO(path, load_namespaces=False) as io:
        nwb = io.read()
        want = np.arange(steps).repeat(500)
        assert np.array_equal(nwb.acquisition["samples"].data[: len(want)], np.stack([want] * 4, 1)), path
        assert np.array_equal(nwb.acquisition["video"].data[: len(want)], want % 256), path
        assert [list(nwb.trials["tags"][step]) for step in range(steps)] == [[str(step), "x"] for step in range(steps)], path
        assert all(nwb.acquisition[f"mark{step}"].data[0] == step for step in range(0, steps, 3)), path
print(len(pairs), "files")
