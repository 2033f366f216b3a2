"""Prints what libhdf5 reads from each chunk on standard input, in the form of chunks.py."""

import base64
import json
import sys

import h5py
import hdf5plugin  # noqa: F401 (it registers the filters)
import numpy as np
from h5py import h5d, h5p, h5s, h5t, h5z

with h5py.File("chunks", "w", driver="core", backing_store=False, rdcc_nbytes=0) as file:
    for i, chunk in enumerate(map(json.loads, sys.stdin)):
        shape, properties = tuple(chunk["Shape"]), h5p.create(h5p.DATASET_CREATE)
        properties.set_chunk(shape)
        for f in chunk["Filters"]:
            # Bitshuffle puts three settings of its own before those that it is given.
            values = f["Values"][3:] if f["ID"] == 32008 else f["Values"]
            properties.set_filter(f["ID"], h5z.FLAG_OPTIONAL, tuple(values))
        data = np.zeros(shape, f"V{chunk['Size']}")
        dataset = h5d.create(file.id, b"%d" % i, h5t.py_create(data.dtype), h5s.create_simple(shape), properties)
        dataset.write_direct_chunk((0,) * len(shape), base64.b64decode(chunk["Stored"]))
        dataset.close()
        h5d.open(file.id, b"%d" % i).read(h5s.ALL, h5s.ALL, data)
        print(base64.b64encode(data.tobytes()).decode())
