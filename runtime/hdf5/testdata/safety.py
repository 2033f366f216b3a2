"""h5py's side of the tests of the writer's safety.

Each line of the input is a function's name and its arguments, as a JSON list.
"""

import json
import os
import random
import struct
import sys
import traceback

import h5py
import numpy as np

OPTIONS = {
    "earliest": {"libver": ("earliest", "v110")},
    "latest": {"libver": ("v110", "v110"), "track_order": True},
    "userblock": {"libver": ("earliest", "v110"), "userblock_size": 1024},
    "paged": {
        "libver": ("earliest", "v110"),
        "fs_strategy": "page",
        "fs_persist": True,
    },
}
STEP_BYTES, KEPT_EVENTS, TABLES, COLUMNS, STEPS_IN_ROW = 700, 20, 2, 12, 3


def ramp_length(f, name):
    stored = h5py.h5d.open(f.id, name.encode())
    values = np.empty(stored.shape, "u1")
    stored.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
    assert (values == np.arange(len(values)) % 251).all(), name
    return len(values)


def steps_of(f):
    """Check each part of a recording, and return the step that it is at."""
    log = f["log"].asstr()[()].tolist()
    assert log == [str(i) for i in range(len(log))], log
    events = sorted(map(int, f["events"]))
    last = events[-1] + 1 if events else 0
    assert events == list(range(max(last - KEPT_EVENTS, 0), last)), events
    return {"log": len(log), "events": last, "step": int(f.attrs["step"])} | {
        name: ramp_length(f, name) / STEP_BYTES for name in ("raw", "gzip")
    }


def rows_of(f, table):
    return {ramp_length(f, f"table{table}/{i}") for i in range(COLUMNS)}


def check_recording(path, flushed):
    """Check a file whose recorder died after it had flushed a step."""
    with h5py.File(path) as f:
        steps, state = steps_of(f), f["state"][()]
        assert (state == state[0]).all()
        steps["state"] = flushed + (int(state[0]) - flushed) % 256
        assert set(steps.values()) <= {flushed, flushed + 1}, steps
        # A step with no row for the tables fits one sector, and so is whole.
        if (flushed + 1) % STEPS_IN_ROW:
            assert len(set(steps.values())) == 1, steps
        for table in range(TABLES):
            rows = [{step // STEPS_IN_ROW} for step in (flushed, flushed + 1)]
            assert rows_of(f, table) in rows, table
        for event in f["events"].values():
            assert f[event.attrs["log"]] == f["log"]


def check_live(path, flushed):
    """Check a file whose recorder has flushed a step, and goes on."""
    with h5py.File(path) as f:
        steps, state = steps_of(f), f["state"][()]
        assert min(steps.values()) >= flushed, steps
        assert (state == state[0]).all()
        for table in range(TABLES):
            assert min(rows_of(f, table)) >= flushed // STEPS_IN_ROW


def rewrite_recording(path, options):
    def copy(name, o):
        if isinstance(o, h5py.Group):
            new.create_group(name)
        else:
            maxshape = o.maxshape if o.chunks else None
            layout = {"chunks": o.chunks, "compression": o.compression}
            new.create_dataset(name, data=o[()], maxshape=maxshape, **layout)

    with (
        h5py.File(path) as old,
        h5py.File(path + ".new", "w", **OPTIONS[options]) as new,
    ):
        new.attrs["step"] = old.attrs["step"]
        old.visititems(copy)
    os.replace(path + ".new", path)


def create(path, options):
    h5py.File(path, "w", **OPTIONS[options]).close()


def members(group):
    """Yield the path of each link below group, and the link or its object."""
    for name in group:
        link, path = group.get(name, getlink=True), f"{group.name.rstrip('/')}/{name}"
        member = group[name] if isinstance(link, h5py.HardLink) else link
        yield path, member
        if isinstance(member, h5py.Group):
            yield from members(member)


def describe(path):
    """Return the things of model_test.go, and check what reading does not."""
    found, paths = {}, {}
    with h5py.File(path) as f, open(path, "rb") as raw:
        for name, o in sorted([("/", f["/"]), *members(f)], key=lambda m: m[0]):
            thing = {"Attrs": {}, "Values": [], "Grows": False, "First": name}
            found[name] = thing
            if not isinstance(o, h5py.HLObject):
                assert o.path == "/far"
                thing["Kind"] = "soft" if isinstance(o, h5py.SoftLink) else "external"
                continue
            paths.setdefault(o, []).append(name)
            thing["First"], thing["Kind"] = paths[o][0], "group"
            thing["Attrs"] = {key: list(value) for key, value in o.attrs.items()}
            if isinstance(o, h5py.Dataset):
                is_text = o.dtype.hasobject
                values = o.asstr()[()] if is_text else o[()]
                thing["Kind"] = "text" if is_text else "numbers"
                thing["Values"] = [str(v) for v in values.flat]
                thing["Grows"] = o.maxshape[0] is None
        for o, names in paths.items():
            info = h5py.h5o.get_info(o.id)
            assert info.rc == len(names), (names, info.rc)
            check_trees(raw, f.userblock_size, info.addr)
    return found


def check_trees(raw, base, header):
    """Check the sideways links and shared keys in the trees of a version 1 header."""

    def read(at, layout):
        raw.seek(base + at)
        return struct.unpack(layout, raw.read(struct.calcsize(layout)))

    version, count, size = read(header, "<BxH4xI")
    blocks, nowhere, level = [(header + 16, size)] * (version == 1), 2**64 - 1, []
    for at, size in blocks:
        end = at + size
        while at < end:
            kind, length = read(at, "<HH")
            count -= 1
            if kind == 0x10:
                blocks.append(read(at + 8, "<QQ"))
            elif kind == 0x11:
                level, key, skipped = list(read(at + 8, "<Q")), 8, 0
            elif kind == 0x08 and read(at + 8, "BB") == (3, 2):
                rank, root = read(at + 10, "<BQ")
                level, key, skipped = [root] * (root != nowhere), 8 + 8 * rank, 8
            at += 8 + length
    # libhdf5 itself may leave the count too high.
    assert version != 1 or count >= 0, "the header miscounts its messages"
    while level:
        below, last = [], None
        for i, node in enumerate(level):
            signature, height, n, *beside = read(node, "<4sxBHQQ")
            assert signature == b"TREE"
            assert beside == [nowhere, *level, nowhere][i : i + 3 : 2], "sideways"
            fields = read(node + 24, "<" + f"{key}sQ" * n + f"{key}s")
            # The last axis of a chunk's key is within an element.
            keys = [k[skipped : key - skipped] for k in fields[::2]]
            assert last in (None, keys[0]), "neighbours do not share their key"
            last, below = keys[-1], below + list(fields[1::2]) * (height > 0)
        level = below


def edit(path, seed):
    """Make random changes of the kinds that model_test.go makes."""
    r = random.Random(seed)

    def words(n):
        return np.array([str(r.randrange(1000)) for _ in range(n)], h5py.string_dtype())

    def rows(n, is_text):
        return (words(2 * n) if is_text else words(2 * n).astype("<i4")).reshape(n, 2)

    with h5py.File(path, "r+", libver=("earliest", "v110")) as f:
        everything = dict(members(f))
        groups = [f, *(o for o in everything.values() if isinstance(o, h5py.Group))]
        datasets = [o for o in everything.values() if isinstance(o, h5py.Dataset)]
        for i in range(4):
            groups.append(r.choice(groups).create_group(f"g{seed}-{i}"))
            values = rows(r.randrange(1, 50), i % 2)
            layout = {"chunks": (r.randrange(1, 9), 1), "maxshape": (None, 2)}
            new = r.choice(groups).create_dataset(
                f"d{seed}-{i}", data=values, **(layout if i else {})
            )
            datasets.append(new)
        for group in r.sample(groups, min(len(groups), 8)):
            for i in range(r.choice([2, 12, 150])):
                group[f"é{r.randrange(10000)}-{seed}-{i}"] = h5py.SoftLink("/far")
        for d in datasets:
            old = len(d)
            if d.maxshape[0] is None:
                d.resize(max(old + r.choice([-70, -3, 1, 5, 90]), 0), 0)
            first = r.choice([min(old, len(d)), max(len(d) - 100, 0)])
            if first < len(d):
                d[first:] = rows(len(d) - first, d.dtype.hasobject)
        for o in groups + datasets:
            for name in r.sample(range(12), r.choice([0, 1, 10])):
                o.attrs[f"a{name}"] = words(r.randrange(1, 9))
            if o.attrs and r.randrange(2):
                del o.attrs[r.choice(sorted(o.attrs))]
        for name in r.sample(sorted(everything), len(everything) // 8):
            if f.get(os.path.dirname(name)) is not None:
                del f[name]


swmr_files = {}


def append_in_swmr_mode(path, count):
    """Add to two datasets of a file that stays open."""
    if path not in swmr_files:
        f = swmr_files[path] = h5py.File(path, "w", libver="latest")
        for name in "ab":
            f.create_dataset(name, (0,), "u1", chunks=(100,), maxshape=(None,))
            f[f"after {name}"] = np.zeros(20000, "u1")
        f.swmr_mode = True
    for d in swmr_files[path]["a"], swmr_files[path]["b"]:
        d.resize(len(d) + count, 0)
        d[-count:] = np.arange(len(d) - count, len(d)) % 251
        d.flush()


for line in sys.stdin:
    function, *arguments = json.loads(line)
    try:
        answer = {"Result": globals()[function](*arguments)}
    except Exception:  # noqa: BLE001 - the test reports it
        answer = {"Error": traceback.format_exc()}
    print(json.dumps(answer), flush=True)
