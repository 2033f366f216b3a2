"""h5py's side of the tests. Usage: peer.py FUNCTION ARGUMENT..."""

import sys

import h5py
import numpy as np


def write(folder):
    """Write one file of every type and layout in each format."""
    with h5py.File(f"{folder}/source.h5", "w") as f:
        f["rows"] = np.arange(6, dtype="<i2")
    for name, options in {
        "classic": {},
        "latest": {"libver": "v110", "track_order": True},
        "userblock": {"userblock_size": 1024},
        "paged": {
            "fs_strategy": "page",
            "fs_persist": True,
            "libver": ("earliest", "v110"),
        },
    }.items():
        with h5py.File(
            f"{folder}/{name}.h5", "w", **({"libver": ("earliest", "v110")} | options)
        ) as f:
            fill(f)
    with h5py.File(f"{folder}/odd.h5", "w", libver=("earliest", "v110")) as f:
        odd(f, folder)


def fill(f):
    noise = np.random.default_rng(1).integers(0, 9, (40, 30)).astype("<i2")
    grid = f.create_dataset("grid", data=noise)
    padded = np.dtype([("a", "u1"), ("b", ">f8"), ("c", "<i2", (2,))], align=True)
    row = np.dtype([("n", "<i4"), ("s", h5py.string_dtype()), ("r", h5py.ref_dtype)])
    ragged = np.empty(2, h5py.vlen_dtype("<i4"))
    ragged[:] = [np.arange(3, dtype="<i4"), np.arange(0, dtype="<i4")]
    times = np.array([1, -5], "<M8[ns]")
    values = {
        t: np.array([1, 0, 100]).astype(t)
        for t in [
            "?",
            "i1",
            "u1",
            "<i2",
            ">u2",
            ">i4",
            "<u8",
            "<f2",
            ">f2",
            ">f4",
            "<f8",
            "<c8",
            ">c16",
        ]
    }
    values |= {
        "fixed": np.array([b"ab", b"", b"abcd"]),
        "text": np.array(["μ", ""], h5py.string_dtype()),
        "void": np.void(b"a\0b\0"),
        "time": times.astype(h5py.opaque_dtype(times.dtype)),
        "enum": np.array([7, -1], h5py.enum_dtype({"low": -1, "high": 7}, ">i2")),
        "padded": np.array([(1, 2.5, (3, 4)), (5, 6.5, (7, 8))], padded),
        "row": np.array([(1, "one", grid.ref), (2, "two", f.ref)], row),
        "ragged": ragged,
        "references": np.array([grid.ref, h5py.Reference()], h5py.ref_dtype),
        "regions": np.array(
            [grid.regionref[1:3, 4:9], grid.regionref[noise == 8]], h5py.regionref_dtype
        ),
        "empty": np.zeros((0, 3)),
        "null": h5py.Empty("<f4"),
    }
    for name, value in values.items():
        f.create_dataset(f"types/{name}", data=value)
        f["types"].attrs[name] = value
    for name, options in {
        "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
        "lzf": {"compression": "lzf", "shuffle": True},
        "scaled": {"scaleoffset": 0},
        "sparse": {"fillvalue": 3, "maxshape": (None, 30)},
    }.items():
        f.create_dataset(f"stored/{name}", (60, 30), "<i2", chunks=(16, 25), **options)[
            :40
        ] = noise
    f.create_dataset(
        "stored/words", data=["a", "bc"] * 50, chunks=(7,), compression="gzip"
    )
    f["named"] = np.dtype("<i8")
    f["named"].attrs["about"] = "a committed type"
    f.create_dataset("of named", data=[1, 2], dtype=f["named"])
    f["links/hard"] = f["stored/gzip"]
    f["links/soft"] = h5py.SoftLink("/grid")
    f["links/external"] = h5py.ExternalLink("source.h5", "/rows")
    crowd = f.create_group("crowd")
    for i in range(300):
        crowd.create_group(f"member {i}").attrs["parent"] = crowd.ref
    f.attrs["deep"] = f["crowd/member 299"].ref


def odd(f, folder):
    """Things that cannot be copied as they are."""
    f["long"] = np.ones(2, np.longdouble)
    f["group/value"] = 1
    f["group/relative"] = h5py.SoftLink("./value")
    f["group/cycle"] = f["group"]
    f["gone"] = 1
    f.attrs["dangling"] = f["gone"].ref
    f.create_dataset("external", (4,), "u1", external=[(f"{folder}/source.h5", 0, 4)])
    layout = h5py.VirtualLayout((8,), "<i2")
    layout[1:7] = h5py.VirtualSource("source.h5", "rows", (6,))
    f.create_virtual_dataset("virtual", layout, fillvalue=-1)
    unknown = f.create_dataset(
        "unknown",
        (3,),
        "u1",
        chunks=(4,),
        maxshape=(4,),
        compression=32013,
        allow_unknown_filter=True,
    )
    unknown.id.write_direct_chunk((0,), b"opaque")
    f.create_dataset(
        "corrupt", (4,), "u1", chunks=(4,), compression="gzip"
    ).id.write_direct_chunk((0,), b"junk")
    f.create_dataset(
        "short", (4,), "u1", chunks=(4,), shuffle=True
    ).id.write_direct_chunk((0,), b"ab")
    del f["gone"]


def plain(value, f):
    if isinstance(value, h5py.RegionReference):
        return f[value].name, f[value][value].tolist()
    if isinstance(value, h5py.Reference):
        return f[value].name if value else None
    if isinstance(value, np.ndarray | np.void) and value.dtype.hasobject:
        return [plain(v, f) for v in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def describe(f):
    found = {}

    def add(name, link):
        if not isinstance(link, h5py.HardLink):
            found[name] = vars(link)
            return
        o = f[name]
        found[name] = type(o)
        for key in o.attrs:
            found[name, key] = stored_type(o.attrs.get_id(key)), plain(o.attrs[key], f)
        if isinstance(o, h5py.Dataset):
            layout = (
                o.shape,
                o.maxshape,
                o.chunks,
                o.compression,
                o.shuffle,
                o.fletcher32,
            )
            found[name] = stored_type(o.id), layout, plain(o[()], f)

    add("/", h5py.HardLink())
    f.visititems_links(add)
    return found


def stored_type(stored):
    t = stored.dtype
    return (
        [(n, t[n]) for n in t.names]
        if t.names
        else (t, t.metadata, stored.get_type().get_class())
    )


def same(*paths):
    """Check that each pair of files has the same types, layouts and values."""
    for first, second in zip(paths[::2], paths[1::2], strict=True):
        with h5py.File(first) as a, h5py.File(second) as b:
            want, got = describe(a), describe(b)
        for key in want | got:
            assert repr(want.get(key)) == repr(got.get(key)), (
                second,
                key,
                want.get(key),
                got.get(key),
            )


def write_details(path):
    """Write what a copy keeps although Go does not show it."""
    with h5py.File(path, "w", userblock_size=512) as f:
        f["z"] = np.dtype("<i2")
        f.create_dataset("a", data=[1, 2], dtype=f["z"])
        f["a"].attrs.create("named", 7, dtype=f["z"])
        space = h5py.h5s.create_simple((1,))
        h5py.h5d.create(f.id, b"bits", h5py.h5t.STD_B16LE, space)
        h5py.h5a.create(f.id, b"bits", h5py.h5t.STD_B8LE, space)
        f["bits"][0] = 513
        f["relative"] = h5py.SoftLink("./a")
        f["external"] = h5py.ExternalLink("other.h5", "b/")
    with open(path, "r+b") as f:
        f.write(b"MATLAB 7.3".ljust(512))


def check_details(path):
    with open(path, "rb") as f:
        assert f.read(512) == b"MATLAB 7.3".ljust(512)
    with h5py.File(path, "r+") as f:
        for stored in f["a"].id, f["a"].attrs.get_id("named"):
            assert h5py.h5i.get_name(stored.get_type()) == b"/z"
        for stored in f["bits"].id, f.attrs.get_id("bits"):
            assert stored.get_type().get_class() == h5py.h5t.BITFIELD
        assert f["bits"][0] == 513
        assert f.get("relative", getlink=True).path == "./a"
        assert f.get("external", getlink=True).path == "b"
        del f["z"]
    with h5py.File(path) as f:
        assert f["a"][:].tolist() == [1, 2] and f["a"].attrs["named"] == 7


def write_unusual(path):
    """Write what libhdf5 is particular about once Go has changed or copied it."""
    with h5py.File(path, "w") as f:
        for count in 3, 12:
            group = f.create_group(f"ordered{count}", track_order=True)
            for i in range(count):
                group.attrs[f"a{i}"] = i
        text = {"dtype": h5py.string_dtype(), "fillvalue": "none"}
        f.create_dataset("contiguous", (4,), **text)
        f.create_dataset("chunked", (4,), chunks=(3,), maxshape=(None,), **text)
        f["scale"] = [1, 2, 3, 4]
        f["scale"].make_scale("time")
        f["chunked"].dims[0].attach_scale(f["scale"])


def edit_unusual(path):
    with h5py.File(path, "r+") as f:
        for count in 3, 12:
            del f[f"ordered{count}"].attrs["a0"]
            for i in range(count, 20):
                f[f"ordered{count}"].attrs[f"a{i}"] = i
        f["chunked"].resize((4,))
        for name in "contiguous", "chunked":
            f[name][2] = "h5py"
    with h5py.File(path) as f:
        for count in 3, 12:
            assert dict(f[f"ordered{count}"].attrs) == {
                f"a{i}": i for i in range(1, 20)
            }
        for name in "contiguous", "chunked":
            assert f[name].asstr()[:].tolist() == ["Go", "none", "h5py", "none"]


def text_fills():
    """Return the type and the fill value of each dataset."""
    row = np.dtype([("n", "<i2"), ("word", "S4")])
    return {
        "text": (h5py.string_dtype(), "μ none".encode()),
        "ascii": (h5py.string_dtype("ascii"), b"none!"),
        "fixed": (np.dtype("S6"), b"n/a"),
        "row": (row, np.array((7, b"n/a"), row)[()]),
    }


def write_fills(path):
    growing = {"chunks": (2,), "maxshape": (None,)}
    with h5py.File(path, "w") as f:
        for name, (t, fill) in text_fills().items():
            f.create_dataset(name, (3,), t, fillvalue=fill)
            d = f.create_dataset(f"{name} growing", (3,), t, fillvalue=fill, **growing)
            d[0] = np.zeros((), t) if t.names else ""


def keeps_fill(path, name):
    """Zarr v2 has no spelling for a fill of bytes that its readers agree on."""
    return name != "ascii" or not path.endswith(("v2", "v2.h5"))


def check_fills(*paths):
    """Go has added a row to each growing dataset, and written nothing to it."""
    for path in paths:
        with h5py.File(path, "r+") as f:
            for name, (t, fill) in text_fills().items():
                d, blank = f[f"{name} growing"], (0, b"") if t.names else b""
                item = fill.item() if t.names else fill
                assert f[name][:].tolist() == [item] * 3, (path, name)
                if not keeps_fill(path, name):
                    assert d[:].tolist() == [blank, item, item, blank], d[:]
                    continue
                assert d.fillvalue == f[name].fillvalue == fill, (path, name)
                d.resize((7,))
                d[1] = np.zeros((), t) if t.names else ""
                assert d[:].tolist() == [blank] * 2 + [item] * 5, (path, name, d[:])
        with h5py.File(path) as f:  # libhdf5 frees the text that it overwrites
            assert f["text growing"].fillvalue == text_fills()["text"][1]


def check_zarr_fills(*paths):
    import zarr

    for path in paths:
        for name, (t, fill) in text_fills().items():
            if not keeps_fill(path, name):
                continue
            array = zarr.open_array(f"{path}/{name} growing", mode="r+")
            array.resize((7,))
            got = array[:].tolist()[6]
            got = got.encode() if isinstance(got, str) else got
            assert got == (fill.item() if t.names else fill), (path, name, got)


def check_scale(path):
    with h5py.File(path) as f:
        assert f["scale"].is_scale
        assert f["chunked"].dims[0]["time"] == f["scale"]


globals()[sys.argv[1]](*sys.argv[2:])
