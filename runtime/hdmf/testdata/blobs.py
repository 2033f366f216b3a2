"""Describe the blob in each of 1.h5 to 4.h5, then replace it by one that h5py writes."""

import sys

import h5py
import numpy as np

BYTES = b"h5py\0\0"
sequence = np.empty((), h5py.vlen_dtype(np.uint8))
sequence[()] = np.frombuffer(BYTES, np.uint8)
FORMS = [np.frombuffer(BYTES, "V1"), np.void(BYTES), np.frombuffer(BYTES, np.uint8), sequence]

for number, form in enumerate(FORMS, 1):
    with h5py.File(f"{sys.argv[1]}/{number}.h5", "r+") as file:
        media = file["things/m"]
        blob = media["bytes"]
        kind = "opaque" if blob.id.get_type().get_class() == h5py.h5t.OPAQUE else "integer"
        print(kind, blob.dtype.str, blob.shape, blob[()].tobytes(), media.attrs["digest"].tobytes())
        del media["bytes"]
        media.create_dataset("bytes", data=form)
        media.attrs.create("digest", form)
