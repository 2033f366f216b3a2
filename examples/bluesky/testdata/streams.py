"""Print a run with two streams and a page of events, or with a file, what that holds of it."""

import json
import sys
from pathlib import Path

import event_model
import h5py

if len(sys.argv) > 1:
    with h5py.File(sys.argv[1]) as f:
        for path in ["seq_num", "motor", "shutter", *(f"streams/baseline/{name}" for name in f["streams/baseline"])]:
            print(path, f[path][:].tolist())
        print(f["det_image"][:, 0, 1].tolist(), f["streams/baseline"].attrs["bluesky_stream"])
    sys.exit()

start, descriptor, *events, stop = (json.loads(line) for line in Path("run.jsonl").read_text().splitlines())
baseline = event_model.compose_run().compose_descriptor(
    name="baseline",
    data_keys={
        "motor": {"source": "s", "dtype": "number", "shape": []},
        "time": {"source": "s", "dtype": "integer", "shape": []},
        "open": {"source": "s", "dtype": "array", "shape": [2], "dtype_numpy": "|b1"},
    },
)


def reading(n):
    data = {"motor": -n, "time": 2**60 + n, "open": [True, n > 1]}
    return ["event", baseline.compose_event(time=n, data=data, timestamps=dict.fromkeys(data, n))]


page = ["event_page", event_model.pack_event_page(*(event for _, event in events[1:]))]
for document in start, ["descriptor", baseline.descriptor_doc], reading(1), descriptor, events[0], page, reading(2), stop:
    print(json.dumps(document))
