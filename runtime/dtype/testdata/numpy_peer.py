"""Answers a batch of questions about types with NumPy's and zarr-python's view.

Usage: numpy_peer.py QUESTION, with a JSON list on standard input.
"""

import json
import sys
import warnings

import numpy as np


def build(descr):
    if isinstance(descr, str):
        return np.dtype(descr)
    return np.dtype([(f[0], build(f[1]), *map(tuple, f[2:])) for f in descr])


def describe(descr):
    try:
        t = build(descr)
    except (TypeError, ValueError, SyntaxError):
        return {"Valid": False}
    return {
        "Valid": True,
        "Size": t.itemsize,
        "Str": t.str,
        "Descr": t.descr if t.names else t.str,
        "Composite": t.names is not None or t.subdtype is not None,
    }


def zarr_name(descr):
    from zarr.dtype import parse_dtype

    return parse_dtype(build(descr), zarr_format=3).to_json(zarr_format=3)


def half_bits(float64_bits):
    return int(np.uint64(float64_bits).view("f8").astype("f2").view("u2"))


def rescale(case):
    """Gives the count in the other unit, or None where that does not convert back."""
    before = np.int64(case["N"]).view(case["From"])
    after = before.astype(case["To"])
    exact = after.astype(case["From"]) == before
    return int(after.view("i8")) if exact else None


warnings.simplefilter("ignore")
answer = {f.__name__: f for f in (describe, zarr_name, half_bits, rescale)}[sys.argv[1]]
json.dump([answer(item) for item in json.load(sys.stdin)], sys.stdout)
