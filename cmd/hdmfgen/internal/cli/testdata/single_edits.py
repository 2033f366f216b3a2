"""Copy a file many times with one seeded edit each, and print the copy, the place and the kind of each.

Usage: single_edits.py FILE SEED COUNT
"""

import random
import shutil
import sys

import h5py
import numpy as np

source, rng = sys.argv[1], random.Random(int(sys.argv[2]))


def objects(f, kind=h5py.HLObject):
    found = []
    f.visititems(lambda _, o: found.append(o) if isinstance(o, kind) else None)
    return [o for o in found if not o.name.startswith("/specifications")]


def dataset(f, test):
    return rng.choice([d for d in objects(f, h5py.Dataset) if d.size and test(d)])


def attribute(f, test=lambda _: True):
    return rng.choice([(o, name) for o in objects(f) for name, value in o.attrs.items() if test(value)])


def position(d):
    return tuple(rng.randrange(n) for n in d.shape)


def leaf(f):
    """Return an array of numbers that can be made anew, since nothing refers to it."""
    return dataset(f, lambda d: d.dtype.kind in "if" and d.ndim and "neurodata_type" not in d.attrs)


def remake(f, d, values):
    name, attrs = d.name, dict(d.attrs)
    del f[name]
    f[name] = values
    f[name].attrs.update(attrs)
    return name


def number(f):
    d = dataset(f, lambda d: d.dtype.kind in "iuf")
    at = position(d)
    d[at] = np.nextafter(np.nan_to_num(d[at]), np.inf, dtype=d.dtype) if d.dtype.kind == "f" else d[at] ^ 1
    return d.name, "value"


def text(f):
    d = dataset(f, lambda d: h5py.check_string_dtype(d.dtype) and d.dtype.kind == "O")
    at = position(d)
    d[at] = d[at] + b" "
    return d.name, "value"


def field(f):
    d = dataset(f, lambda d: d.dtype.names and d.dtype[0].kind in "if")
    values = np.array(d[()])
    values[d.dtype.names[0]][position(d)] += 1
    d[...] = values
    return d.name, "value"


def reference(f):
    d = dataset(f, lambda d: h5py.check_ref_dtype(d.dtype))
    d[position(d)] = f["acquisition"].ref
    return d.name, "value"


def attribute_value(f):
    o, name = attribute(f, lambda v: isinstance(v, str | np.floating | h5py.Reference))
    old = o.attrs[name]
    o.attrs[name] = old + "x" if isinstance(old, str) else old + 1 if isinstance(old, np.floating) else f.ref
    return f"{o.name}@{name}", "value"


def attribute_removed(f):
    o, name = attribute(f)
    del o.attrs[name]
    return f"{o.name}@{name}", "only-in-a"


def attribute_added(f):
    o = rng.choice(objects(f))
    o.attrs["note"] = ""
    return f"{o.name}@note", "only-in-b"


def group_added(f):
    return rng.choice(objects(f, h5py.Group)).create_group("more").name, "only-in-b"


def removed(f):
    name = leaf(f).name
    del f[name]
    return name, "only-in-a"


def retyped(f):
    d = leaf(f)
    return remake(f, d, d[()].astype("f8" if d.dtype != "f8" else "f4")), "dtype"


def reshaped(f):
    d = leaf(f)
    return remake(f, d, rng.choice([d[:-1], d[()][np.newaxis]])), "shape"


def relinked(f):
    groups = objects(f, h5py.Group)
    group, name = rng.choice([(g, n) for g in groups for n in g if isinstance(g.get(n, getlink=True), h5py.SoftLink)])
    del group[name]
    group[name] = h5py.SoftLink("/analysis")
    return f"{group.name}/{name}", "link"


def made_a_group(f):
    name = leaf(f).name
    del f[name]
    return f.create_group(name).name, "kind"


EDITS = [number, text, field, reference, attribute_value, attribute_removed, attribute_added]
EDITS += [group_added, removed, retyped, reshaped, relinked, made_a_group]
for i in range(int(sys.argv[3])):
    with h5py.File(shutil.copy(source, f"edit{i}.nwb"), "r+") as copy:
        print(f"edit{i}.nwb", *EDITS[i % len(EDITS)](copy), sep="\t")
