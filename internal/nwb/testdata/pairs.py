"""Compare pairs of HDF5 files with the oracle, in one process.

Usage: pairs.py ORACLE_FOLDER (A B)...
"""

import importlib
import sys

import h5py

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
same = importlib.import_module("same")
pairs = list(zip(sys.argv[2::2], sys.argv[3::2], strict=True))
for first, second in pairs:
    with h5py.File(first) as a, h5py.File(second) as b:
        for difference in same.compare(a, b, "/", False):
            print(first, difference)
print(len(pairs), "pairs")
