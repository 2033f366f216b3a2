"""Write files with random trees, types, layouts and filters, and h5py's view of them.

Usage: random_files.py FOLDER FIRST_SEED COUNT

What h5py has no call for is asked of its libhdf5 directly.
"""

import ctypes
import itertools
import json
import random
import sys

import h5py
import numpy as np
import view
from h5py import h5d, h5f, h5p, h5s, h5t

try:
    import hdf5plugin
except ImportError:
    hdf5plugin = None

LIBRARY = ctypes.CDLL(h5py.defs.__file__)
FORMATS = ["EARLIEST", "V18", "V110", "LATEST"]
NUMBERS = [
    "?",
    "i1",
    "u1",
    "<i2",
    ">u2",
    "<i4",
    ">i4",
    "<u8",
    ">i8",
    "<f2",
    ">f2",
    "<f4",
    ">f4",
    "<f8",
    ">f8",
    "<c8",
    ">c16",
]


def call(name, *args):
    """Call libhdf5. An object of h5py stands for its identifier."""
    args = [ctypes.c_int64(a.id) if hasattr(a, "id") else a for a in args]
    assert getattr(LIBRARY, name)(*args) >= 0, name


def create(path, libver, adjust=lambda plist: None):
    creation, access = h5p.create(h5p.FILE_CREATE), h5p.create(h5p.FILE_ACCESS)
    access.set_libver_bounds(getattr(h5f, "LIBVER_" + libver), h5f.LIBVER_LATEST)
    adjust(creation)
    return h5py.File(h5f.create(path.encode(), fcpl=creation, fapl=access))


def share_messages(plist):
    call("H5Pset_shared_mesg_nindexes", plist, 2)
    call("H5Pset_shared_mesg_index", plist, 0, 1 << 1 | 1 << 3 | 1 << 5, 1)
    call("H5Pset_shared_mesg_index", plist, 1, 1 << 11 | 1 << 12, 1)


def narrow_trees(plist):
    """Small nodes make deep trees, and need superblock 1."""
    call("H5Pset_istore_k", plist, 2)
    call("H5Pset_sym_k", plist, 2, 2)


class Writer:
    def __init__(self, folder, seed):
        self.r, self.np = random.Random(seed), np.random.default_rng(seed)
        self.folder, self.name, self.names = folder, f"{seed}.h5", itertools.count()
        self.libver, self.short = FORMATS[seed % 4], False
        self.file = create(f"{folder}/{self.name}", self.libver, self.adjust)
        self.targets, self.grids = [self.file["/"]], []
        with self.file:
            self.fill(self.file["/"], 3)
            self.virtual()
            large = [self.crowd, self.many_chunks, self.many_attributes]
            large[seed // 4 % 3]()

    def chance(self, p):
        return self.r.random() < p

    def adjust(self, plist):
        if self.chance(0.3):
            plist.set_userblock(self.r.choice([512, 4096]))
        if self.chance(0.3):
            share_messages(plist)
        if self.chance(0.4):
            narrow_trees(plist)
        if self.chance(0.2) and self.libver in FORMATS[:2]:
            plist.set_sizes(4, 4)
            self.short = True

    def new_name(self):
        return self.r.choice(["a", "Z z", "μ", "long" * 70]) + str(next(self.names))

    def shape(self, lowest_rank=0):
        rank = self.r.randint(lowest_rank, 3)
        return tuple(self.r.choice([1, 2, 5, 9, 17]) for _ in range(rank))

    def dtype(self, depth=0):
        r = self.r
        match r.randrange(12 if depth < 3 else 9):
            case 0:
                return h5py.string_dtype(r.choice(["utf-8", "ascii"]))
            case 1:
                return np.dtype(f"S{r.randint(1, 9)}")
            case 2 if not self.short:
                return r.choice([h5py.ref_dtype, h5py.regionref_dtype])
            case 3:
                labels = {"low": 0, "mid": 3, "high": 100}
                return h5py.enum_dtype(labels, r.choice(["u1", ">i2", "<i8"]))
            case 4:
                time = h5py.opaque_dtype(np.dtype("<M8[ms]"))
                return r.choice([np.dtype("V3"), time, np.dtype(np.longdouble)])
            case 5:
                return h5py.vlen_dtype(np.dtype(r.choice(["u1", "<i2", "<f8"])))
            case 9 | 10 | 11:
                fields = [
                    (f"f{i}", self.dtype(depth + 1), r.choice([(), (), (2,), (2, 3)]))
                    for i in range(r.randint(1, 3))
                ]
                padded = not np.dtype(fields).hasobject and self.chance(0.7)
                return np.dtype(fields, align=padded)
        return np.dtype(r.choice(NUMBERS))

    def values(self, t, shape):
        out = np.zeros(shape, t)
        self.scatter(out, t)
        return out

    def scatter(self, out, t):
        t = t.base
        if t.names:
            for name in t.names:
                self.scatter(out[name], t[name])
        elif t.kind in "SOV":
            for index in np.ndindex(out.shape):
                out[index] = self.item(t)
        elif labels := h5py.check_enum_dtype(t):
            out[...] = self.np.choice(list(labels.values()), out.shape)
        else:
            numbers = self.np.integers(0 if t.kind in "ub" else -50, 50, out.shape)
            out[...] = numbers / 4 if t.kind in "fc" else numbers

    def item(self, t):
        r = self.r
        if t.kind == "V":
            return np.void(r.randbytes(t.itemsize))
        if text := h5py.check_string_dtype(t):
            word = r.choice(["", "a", "word ", "x" * r.choice([40, 40, 40, 5000])])
            return word.encode() if text.length else word
        if h5py.check_ref_dtype(t) is h5py.Reference:
            return r.choice(self.targets).ref
        if h5py.check_ref_dtype(t):
            return self.region()
        return self.values(np.dtype(h5py.check_vlen_dtype(t)), r.randint(1, 4))

    def region(self):
        if not self.grids:
            self.grids.append(self.file.create_dataset("grid", (6, 7), "u1"))
        ways = [np.s_[...], np.s_[1:3, 2:], np.s_[::2, 1::3], np.s_[[0, 3], 1:4]]
        return self.grids[0].regionref[self.r.choice([*ways, np.eye(6, 7) > 0])]

    def attributes(self, o):
        for _ in range(self.r.choice([0, 1, 3, 12])):
            t = self.dtype(2)
            value = self.values(t, self.shape()[:1])
            if self.chance(0.05):
                value, t = h5py.Empty("f4"), None
            o.attrs.create(self.new_name(), value, dtype=t)

    def fill(self, group, depth):
        r = self.r
        self.attributes(group)
        for _ in range(r.choice([6, 14]) if depth > 1 else r.choice([0, 3])):
            name, kind = self.new_name(), r.randrange(14)
            if kind < 2 and depth:
                made = group.create_group(name, track_order=self.chance(0.3))
                self.targets.append(made)
                self.fill(made, depth - 1)
            elif kind == 2:
                soft, outside = h5py.SoftLink("./x/y"), h5py.ExternalLink("o.h5", "/z")
                group[name] = r.choice([soft, outside, r.choice(self.targets)])
            elif kind == 3:
                t = self.dtype()
                h5t.py_create(t, logical=True).copy().commit(group.id, name.encode())
                self.attributes(group[name])
                data = self.values(t, 3)
                group.create_dataset(name + "+", data=data, dtype=group[name])
                group.attrs.create(name, data, dtype=group[name])
            elif kind == 4:
                self.odd_numbers(group, name)
            else:
                self.targets.append(self.dataset(group, name))
                self.attributes(self.targets[-1])
        if self.chance(0.5):
            group["doomed"] = np.arange(99)
            del group["doomed"]

    def filters(self, t, chunks):
        ways = [{}, {"compression": "gzip"}, {"compression": "lzf"}]
        if t.hasobject:
            return self.r.choice(ways)
        if t.kind in "iuf" and not t.metadata and t.itemsize <= 8:
            if np.prod(chunks) >= 8 and "szip" in h5py.filters.encode:
                ways.append({"compression": "szip"})
            if t.kind != "f" or t.itemsize >= 4:
                ways.append({"scaleoffset": 2 if t.kind == "f" else 0})
        if hdf5plugin:
            codec = self.r.choice(["blosclz", "lz4", "lz4hc", "zlib", "zstd"])
            ways += [
                hdf5plugin.Zstd(),
                hdf5plugin.LZ4(),
                hdf5plugin.BZip2(),
                hdf5plugin.Blosc(codec, shuffle=self.r.randrange(3)),
                hdf5plugin.Bitshuffle(cname=self.r.choice(["none", "lz4", "zstd"])),
            ]
        way = dict(self.r.choice(ways))
        if "scaleoffset" not in way:
            way |= {"shuffle": self.chance(0.3), "fletcher32": self.chance(0.3)}
        return way

    def dataset(self, group, name):
        r, t, shape = self.r, self.dtype(), self.shape()
        if t.hasobject:
            shape = shape[:2]
        plist, options = h5p.create(h5p.DATASET_CREATE), {}
        if shape and self.chance(0.7):
            chunks = tuple(r.randint(1, n) for n in shape)
            limits = tuple(r.choice([n, n, n + 7, None]) for n in shape)
            if self.chance(0.4):
                chunks, limits = r.choice([chunks, shape]), shape
            options = {"chunks": chunks, "maxshape": limits}
            options |= self.filters(t, chunks) if self.chance(0.7) else {}
            if self.chance(0.2):
                plist.set_alloc_time(h5d.ALLOC_TIME_EARLY)
            if self.chance(0.2) and not self.short:
                plist.set_chunk(chunks)
                call("H5Pset_chunk_opts", plist, 2)  # leave the edges unfiltered
        elif self.chance(0.3) and np.prod(shape) * t.itemsize < 9000:
            plist.set_layout(h5d.COMPACT)
        if t.kind in "iuf" and self.chance(0.4):
            options["fillvalue"] = 3
        d = group.create_dataset(name, shape, t, dcpl=plist, **options)
        if self.chance(0.9):
            count = shape if self.chance(0.6) else tuple(n // 2 + 1 for n in shape)
            space = d.id.get_space()
            memory = h5s.create_simple(count)
            if shape:
                start = tuple(n - c for n, c in zip(shape, count, strict=True))
                space.select_hyperslab(start, count)
            d.id.write(memory, space, self.values(t, count), h5t.py_create(t))
        return d

    def odd_numbers(self, group, name):
        r = self.r
        t = r.choice([h5t.STD_I16LE, h5t.STD_I32BE, h5t.STD_U64LE]).copy()
        t.set_precision(8 * t.get_size() - r.randint(3, 7))
        t.set_offset(r.randint(0, 3))
        if self.chance(0.3):
            t = r.choice([h5t.IEEE_F32LE, h5t.IEEE_F32BE]).copy()
            t.set_fields(26, 20, 6, 7, 13)
            t.set_offset(7)
            t.set_precision(20)
            t.set_size(4)
            t.set_ebias(31)
        plist = h5p.create(h5p.DATASET_CREATE)
        if self.chance(0.5):
            plist.set_chunk((7,))
            call("H5Pset_nbit", plist)
        d = h5d.create(group.id, name.encode(), t, h5s.create_simple((20,)), plist)
        d.write(h5s.ALL, h5s.ALL, self.values(d.dtype.newbyteorder("<"), 20))

    def virtual(self):
        if self.short:
            return
        r, t, other = self.r, self.r.choice(["<i4", ">f8"]), f"{self.name}.source"
        with h5py.File(f"{self.folder}/{other}", "w") as f:
            f["block0"], f["block1"] = self.values(np.dtype("<i2"), (2, 6, 8))
        self.file["own"] = self.values(np.dtype(t), 48)
        layout = h5py.VirtualLayout((4, 6, 8), t)
        far = h5py.VirtualSource(other, "block0", (6, 8))
        layout[0] = far
        layout[1] = h5py.VirtualSource(".", "own", (48,))
        layout[2, ::2, 1::2] = far[:3, 4:]
        layout[3, [0, 2, 5], :4] = far[::2, ::2]
        self.file.create_virtual_dataset("virtual", layout, fillvalue=r.randrange(3))

        # Both of these are as long as their sources turn out to be.
        for name, source, stride in (
            ("growing", "block1", 2),
            ("numbered", "block%b", 7),
        ):
            plist, numbered = h5p.create(h5p.DATASET_CREATE), "%" in source
            space = h5s.create_simple((0, 8), (h5s.UNLIMITED, 8))
            there = h5s.create_simple((6, 8), (h5s.UNLIMITED, 8))
            endless, block = (h5s.UNLIMITED, 1), (6 if numbered else 1, 8)
            space.select_hyperslab((1, 0), endless, (stride, 1), block)
            if not numbered:
                there.select_hyperslab((0, 0), endless, (1, 1), block)
            plist.set_virtual(space, other.encode(), source.encode(), there)
            h5d.create(self.file.id, name.encode(), h5t.STD_I16LE, space, plist)

    def crowd(self):
        plist = h5p.create(h5p.GROUP_CREATE)
        if self.chance(0.5) and self.libver != "EARLIEST":
            call("H5Pset_deflate", plist, 1)  # for the heap of its links
        group = h5py.Group(h5py.h5g.create(self.file.id, b"crowd", gcpl=plist))
        for i in range(9000):
            group.id.links.create_soft(f"{i * 7919 % 9001}{'x' * 60}".encode(), b"/")
        group["last"] = 1
        self.file.attrs["last"] = 0 if self.short else group["last"].ref

    def many_chunks(self):
        for i, limits in enumerate([(90, 70), (None, 70), (90, None), (None, None)]):
            gzip = {"compression": "gzip"} if self.chance(0.5) else {}
            options = {"chunks": (1, 1), "maxshape": limits, **gzip}
            d = self.file.create_dataset(f"many{i}", (90, 70), "<i2", **options)
            d[:20], d[60:] = self.values(d.dtype, (20, 70)), 5
        # The blocks of an extensible array have pages only this far out.
        d = self.file.create_dataset("far", (140000,), "u1", chunks=1, maxshape=(None,))
        d[131000:131200], d[135000:135009] = 1, 2

    def many_attributes(self):
        group = self.file.create_group("decorated", track_order=True)
        for i in range(900):
            group.attrs[f"attribute {i}"] = i
        for i in range(3):
            group.attrs[f"huge {i}"] = self.values(np.dtype("<f8"), 9000)
        t, chunks = np.dtype("<i8"), (1100000,)
        options = {"chunks": chunks, "maxshape": (None,), **self.filters(t, chunks)}
        group.create_dataset("one large chunk", data=self.values(t, 9), **options)


def main(folder, first, count):
    seeds = range(int(first), int(first) + int(count))
    views = {}
    for path in [f"{folder}/{Writer(folder, seed).name}" for seed in seeds]:
        try:
            with h5py.File(path) as file:
                views[path] = view.View(file).lines
        except (KeyError, RuntimeError) as error:
            print(f"libhdf5 cannot read its own {path}: {error}")
    assert len(views) >= 0.9 * len(seeds)
    with open(f"{folder}/view.json", "w") as out:
        json.dump(views, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
