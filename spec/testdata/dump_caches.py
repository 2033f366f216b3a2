"""Print the cached schemas of the given HDF5 files as JSON."""

import json
import sys

import h5py


def text(dataset):
    value = dataset[()]
    if dataset.shape:
        value = value.flat[0]
    return value.decode() if isinstance(value, bytes) else str(value)


def cache(file):
    namespaces = []
    for name, versions in file.get("specifications", {}).items():
        version = max(versions)
        sources = {key: text(dataset) for key, dataset in versions[version].items()}
        namespaces.append({"Name": name, "Version": version, "Sources": sources})
    return namespaces


caches = {}
for path in sys.argv[1:]:
    with h5py.File(path, "r") as f:
        caches[path] = cache(f)
json.dump(caches, sys.stdout)
