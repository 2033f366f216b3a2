"""Prints chunks as libhdf5 stores them and as it reads them, one JSON object a line.

With a folder, they come from the HDF5 files below it. Without, they come from
seeded data under every filter and option.
"""

import base64
import ctypes
import itertools
import json
import pathlib
import sys

import h5py
import hdf5plugin as plugin
import numpy as np
from h5py import h5d, h5p, h5s, h5t, h5z

random = np.random.default_rng(13)
LACKING = {305, 32013, 32017, 32026}  # lzo, zfp, SZ and Blosc2


def report(name, dataset, written=None, most=4):
    properties, stored_type = dataset.get_create_plist(), dataset.get_type()
    filters = [properties.get_filter(i) for i in range(properties.get_nfilters())]
    if not filters or dataset.dtype.hasobject:
        return
    shape, size = properties.get_chunk(), stored_type.get_size()
    for i in range(min(dataset.get_num_chunks(), most)):
        start = dataset.get_chunk_info(i).chunk_offset
        mask, stored = dataset.read_direct_chunk(start)
        count = tuple(min(n, end - at) for n, end, at in zip(shape, dataset.shape, start))
        want = np.zeros(count, f"V{size}")
        lacking = any(f[0] in LACKING and not mask >> j & 1 for j, f in enumerate(filters))
        if filters[0][0] == h5z.FILTER_SCALEOFFSET and written is not None and stored[:5] == bytes([8 * size, 0, 0, 0, 8]):
            want = written  # libhdf5 1.14.6 cannot read the chunks in which it kept every bit
        elif not lacking:
            space = dataset.get_space()
            space.select_hyperslab(start, count)
            dataset.read(h5s.create_simple(count), space, want, mtype=stored_type)
        print(json.dumps({
            "Name": f"{name} at {start}", "Mask": mask, "Shape": shape, "Count": count, "Size": size, "Lacking": lacking,
            "Filters": [{"ID": f[0], "Values": f[2]} for f in filters],
            "Stored": base64.b64encode(stored).decode(), "Want": base64.b64encode(want.tobytes()).decode(),
        }))


def samples(code, n):
    """Returns stretches of calm, silence, steps and noise, which Rice coding treats differently."""
    t = np.dtype(code)
    if t.kind in "SV":
        return random.integers(0, 3, n * t.itemsize, "u1").view(t)
    parts = []
    while sum(map(len, parts)) < n:
        length, spread = random.integers(1, max(n // 4, 2)), random.choice([0, 0, 0.3, 0.6, 3, 40, 1e4, 1e9])
        parts.append(random.choice([0, 0, 100, -3]) + spread * random.normal(size=length))
    values = np.concatenate(parts)[:n]
    return (values if t.kind == "f" else np.round(values).astype("i8")).astype(t)


def add(data, **options):
    options.setdefault("chunks", data.shape)
    dataset = file.create_dataset(str(len(file)), data=data, **options)
    report(f"{data.dtype.str} {data.shape} {options}", dataset.id, data)


def add_low_level(name, stored_type, set_filters, n=333):
    properties = h5p.create(h5p.DATASET_CREATE)
    properties.set_chunk((n,))
    set_filters(properties)
    dataset = h5d.create(file.id, str(len(file)).encode(), stored_type, h5s.create_simple((n,)), properties)
    size = stored_type.get_size()
    data = random.integers(0, 256, n * size, "u1")
    if not name.startswith("nbit"):
        data = np.sort(random.integers(0, 2 ** min(stored_type.get_precision(), 10), n)).astype(f"<u{size}").view("u1")
    dataset.write(h5s.ALL, h5s.ALL, data.view(f"V{size}"), mtype=stored_type)
    report(name, dataset)


def narrowed(base, precision, offset):
    t = base.copy()
    t.set_precision(precision)
    t.set_offset(offset)
    t.set_size(base.get_size())
    return t


def add_general():
    compressors = [{}, {"compression": "lzf"}, *({"compression": "gzip", "compression_opts": n} for n in (0, 1, 9))]
    compressors += [plugin.Zstd(), plugin.Zstd(1), plugin.Zstd(22), plugin.BZip2(1), plugin.BZip2(9)]
    compressors += [plugin.LZ4(), plugin.LZ4(100), plugin.LZ4(4096)]
    for options, shuffle, checksum in itertools.product(compressors, (False, True), (False, True)):
        code = random.choice(["u1", "<i2", ">f4", "<f8", "S7"])
        add(samples(code, 1501), chunks=(1001,), shuffle=shuffle, fletcher32=checksum, **options)
    for options in compressors[1:]:
        add(random.integers(0, 256, 500, "u1"), **options)  # it will not compress
    for options in (plugin.Zfp(reversible=True), plugin.SZ(absolute=0.1), plugin.Blosc2()):
        add(np.linspace(0, 1, 4000, dtype="f4"), **options)


def add_blosc():
    names = ("blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd")
    for name, shuffle, (code, n) in itertools.product(names, (0, 1, 2), [("u1", 999), ("<i2", 40_000), (">f8", 1003), ("S20", 512)]):
        add(samples(code, n), **plugin.Blosc(name, int(random.choice([1, 5, 9])), shuffle))
    add(samples("<i4", 500), **plugin.Blosc("lz4", 0))


def add_bitshuffle():
    shapes = [("u1", 5), ("u1", 20_003), ("<i2", 1024), (">f4", 5005), ("<f8", 77), ("S3", 3001), ("V100", 300)]
    for name, block, (code, n) in itertools.product(("none", "lz4", "zstd"), (0, 8, 1000), shapes):
        add(samples(code, n), **plugin.Bitshuffle(block, name))


def add_szip():
    codes = ["u1", "i1", "<i2", ">u2", "<i4", ">f4", "<f8"]
    shapes = [(64,), (5003,), (40, 37), (200, 3), (3, 1024)]
    for coding, block, code in itertools.product(("ec", "nn"), (2, 8, 10, 16, 32), codes):
        for i in random.choice(len(shapes), 2, replace=False):
            data = samples(code, np.prod(shapes[i])).reshape(shapes[i])
            add(data, compression="szip", compression_opts=(coding, block), shuffle=random.random() < 0.2)
    for coding in ("ec", "nn"):
        add(np.zeros(9000, "<i2"), compression="szip", compression_opts=(coding, 8))
    narrow = [(h5t.STD_U8LE, 3), (h5t.STD_U8LE, 7), (h5t.STD_U16LE, 12), (h5t.STD_U32LE, 17), (h5t.STD_U32LE, 24)]
    for (base, precision), coding in itertools.product(narrow, (h5z.SZIP_EC_OPTION_MASK, h5z.SZIP_NN_OPTION_MASK)):
        add_low_level(f"szip of {precision} bits", narrowed(base, precision, 0), lambda p, c=coding: p.set_szip(c, 16))


def add_nbit():
    types = [h5t.STD_I32LE]
    for base in (h5t.STD_U8LE, h5t.STD_I16LE, h5t.STD_I16BE, h5t.STD_U32BE, h5t.STD_I64LE, h5t.STD_U64BE) * 4:
        precision = int(random.integers(1, 8 * base.get_size()))
        types.append(narrowed(base, precision, int(random.integers(0, 8 * base.get_size() - precision + 1))))
    short_float = h5t.IEEE_F32BE.copy()
    short_float.set_fields(26, 20, 6, 7, 13)
    short_float.set_offset(7)
    short_float.set_precision(20)
    short_float.set_size(4)

    def compound(*members):
        t, offset = h5t.create(h5t.COMPOUND, sum(m.get_size() + 1 for m in members)), 0
        for i, member in enumerate(members):
            t.insert(b"m%d" % i, offset, member)
            offset += member.get_size() + 1
        return t

    text, array = h5t.py_create(np.dtype("S5")), h5t.array_create(types[2], (2, 3))
    inner = compound(types[3], text, short_float)
    types += [short_float, array, inner, compound(array, inner, h5t.array_create(text, (2,)), types[5]), h5t.array_create(inner, (3,))]
    for i, t in enumerate(types):
        add_low_level(f"nbit {i}", t, lambda p: p.set_filter(h5z.FILTER_NBIT, h5z.FLAG_OPTIONAL, ()))


def add_scale_offset():
    for order, kind, size, fill in itertools.product("<>", "iu", (1, 2, 4, 8), (None, 7)):
        code = f"{order}{kind}{size}"
        calm = (random.integers(0, 50, 301) - (20 if kind == "i" else 0)).astype(code)
        for data, bits in [(calm, 0), (calm, 7), (calm, 8 * size), (samples(code, 301), 0), (np.full(50, 9, code), 0)]:
            add(data, scaleoffset=bits, fillvalue=fill)
    for code, digits, fill in itertools.product(("<f4", ">f4", "<f8", ">f8"), (0, 1, 3, 6, 12, 25), (None, -1.5)):
        add(np.append(random.normal(size=300), [0, -1.5]).astype(code), scaleoffset=digits, fillvalue=fill)
    for n, compression in itertools.product(range(992, 1000), ("gzip", "szip")):
        add(np.sort(random.integers(1, 200, n)).astype("<i2"), scaleoffset=0, compression=compression)

    def without_fill(properties):
        properties.set_scaleoffset(h5z.SO_INT, 0)
        # h5py has no way to say that there is no fill value.
        ctypes.CDLL(h5p.__file__).H5Pset_fill_value(ctypes.c_int64(properties.id), ctypes.c_int64(h5t.STD_U16LE.id), None)

    add_low_level("scaleoffset without a fill value", h5t.STD_U16LE, without_fill)


def report_file(path):
    def visit(name, item):
        if isinstance(item, h5py.Dataset) and item.id.get_create_plist().get_nfilters():
            try:
                _ = item.dtype
            except TypeError:  # NumPy has no such type
                return
            report(f"{path.name}:{name}", item.id)

    with h5py.File(path) as f:
        f.visititems(visit)


if len(sys.argv) > 1:
    for path in sorted(pathlib.Path(sys.argv[1]).glob("*/*")):
        if h5py.is_hdf5(path):
            report_file(path)
else:
    # With no chunk cache, every read goes through the filters.
    with h5py.File("chunks", "w", libver="latest", driver="core", backing_store=False, rdcc_nbytes=0) as file:
        for step in (add_general, add_blosc, add_bitshuffle, add_szip, add_nbit, add_scale_offset):
            step()
