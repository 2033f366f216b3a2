"""Compare pairs of HDF5 files with same.py, down to the widths of numbers.

Usage: same_pairs.py FOLDER_OF_SAME_PY [A B]...
"""

import importlib
import sys

import h5py

sys.path.insert(0, sys.argv[1])
same = importlib.import_module("same")
agreed = 0
for first, second in zip(sys.argv[2::2], sys.argv[3::2]):
    with h5py.File(first) as a, h5py.File(second) as b:
        differences = list(same.compare(a, b, "/", False))
    agreed += not differences
    for difference in differences:
        print(second, difference)
print(agreed, "the same")
