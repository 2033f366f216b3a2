"""Run the given comparison script on many pairs of files in one process.

The second argument is a JSON list of [first, second, loose]. Prints each difference.
"""

import json
import runpy
import sys

import h5py

compare = runpy.run_path(sys.argv[1])["compare"]
with open(sys.argv[2]) as listing:
    pairs = json.load(listing)
for first, second, loose in pairs:
    with h5py.File(first, "r") as a, h5py.File(second, "r") as b:
        for difference in compare(a, b, "/", loose):
            print(f"{first} and {second}: {difference}")
print(len(pairs), "compared")
