"""Write an array for each type and codec with zarr-python, and describe them.

Usage: write_arrays.py STORE FORMAT
"""

import itertools
import json
import sys
import types
import warnings

import describe
import numcodecs
import numpy as np
import zarr

warnings.simplefilter("ignore")
store, zarr_format = sys.argv[1], int(sys.argv[2])
old = zarr.__version__ < "3"
root = zarr.open_group(store, mode="w", **({} if old else {"zarr_format": zarr_format}))
random = np.random.default_rng(1)
words = ["", "μV ✓", "two\nlines", "😀", "x" * 300, "last"]


def add(name, data, chunks, written=..., **options):
    if old:
        options["compressor"] = options.pop("compressors", "default")
    create = root.create_dataset if old else root.create_array
    array = create(name, shape=data.shape, chunks=chunks, dtype=options.pop("dtype", data.dtype), **options)
    array[written] = data[written]
    return array


def samples(dtype, n):
    """Return values with repeats both near and far apart, for every kind of match."""
    wave = 50 + 40 * np.sin(np.arange(n) / 300) + random.integers(0, 3, n)
    wave[n // 3 : n // 2] = 7
    wave[-(n // 4) :] = wave[: n // 4]
    return wave.astype(dtype)


def blosc(cname, shuffle, **options):
    if zarr_format == 2:
        return numcodecs.Blosc(cname, shuffle=shuffle, **options)
    return zarr.codecs.BloscCodec(cname=cname, shuffle=["noshuffle", "shuffle", "bitshuffle"][shuffle], **options)


def add_types():
    numbers = ["i1", "u1", "i2", "i4", "i8", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16", "M8[ns]", "m8[10ms]"]
    for (i, code), order in itertools.product(enumerate(numbers), "<>"):
        dtype = np.dtype(order + code)
        data = np.frombuffer(random.bytes(35 * dtype.itemsize), dtype).reshape(7, 5)
        options = {"serializer": zarr.codecs.BytesCodec(endian="big")} if zarr_format == 3 and order == ">" else {}
        add(f"types/{i}-{'big' if order == '>' else 'little'}", data, (3, 2), **options)
    add("types/bool", np.array([True, False, True]), (2,))
    add("types/bytes", np.array([b"a", b"", b"abc"]), (2,))
    add("types/unicode", np.array(words), (4,))
    add("types/void", np.frombuffer(b"a\0\0b\0", "V1"), (2,), fill_value=None)
    add("types/scalar-void", np.frombuffer(b"a\0\0b\0", "V5").reshape(()), (), fill_value=None)
    add("types/scalar", np.array(2.5), ())
    add("types/empty", np.zeros((0, 3)), (1, 3))
    add("types/struct", np.array([(1, 2.5, "é", b"ab"), (-2, 0, "", b"c")], "i2,f4,U3,S2"), (3,))
    add("types/text", np.array(words, object).reshape(2, 3), (1, 2), dtype=str)


def add_fills():
    fills = {"f4": np.nan, "f8": -np.inf, "i8": -(2**63), "u8": 2**64 - 1, "c8": 1 + 2j, "?": True, "S3": b"ab", "U3": "é"}
    for i, (code, fill) in enumerate(fills.items()):
        add(f"fills/{i}", np.ones(7, code), (2,), slice(2, 5), fill_value=fill)
    add("fills/text", np.array(words, object), (2,), slice(0, 2), dtype=str, fill_value="none")


def add_blosc():
    for cname, shuffle in itertools.product(["lz4", "lz4hc", "zstd", "zlib", "blosclz"], range(3)):
        for code, n, blocksize in [("u1", 70_001, 0), ("i2", 150_003, 0), ("f8", 5_000, 4096), ("c16", 67, 0)]:
            add(f"blosc/{cname}-{shuffle}-{code}", samples(code, n), (n,), compressors=blosc(cname, shuffle, blocksize=blocksize))
    add("blosc/stored", samples("i4", 999), (500,), compressors=blosc("lz4", 1, clevel=0))
    add("blosc/far", np.tile(random.integers(0, 4, 20_000, "u1"), 3), (60_000,), compressors=blosc("blosclz", 0, clevel=9))


def add_v2_codecs():
    data = samples("i4", 600).reshape(4, 10, 15)
    for codec in [None, numcodecs.Zstd(3), numcodecs.GZip(5), numcodecs.Zlib(1), numcodecs.LZ4()]:
        add(f"codecs/{codec and codec.codec_id}", data, (3, 4, 5), compressors=codec)
    checksums = [numcodecs.Fletcher32()] + ([] if old else [numcodecs.CRC32C()])
    for codec in [numcodecs.Shuffle(4), numcodecs.Delta("<i4"), *checksums]:
        add(f"codecs/{codec.codec_id}", data, (3, 4, 5), filters=[codec])
    add("codecs/big-delta", data.astype(">i4"), (3, 4, 5), filters=[numcodecs.Delta(">i4")])
    add("codecs/bz2", data, (3, 4, 5), compressors=numcodecs.BZ2())
    add("codecs/fortran", data, (3, 4, 5), order="F")


def add_v3_codecs():
    data, codecs = samples("i4", 600).reshape(4, 10, 15), zarr.codecs
    for i, chain in enumerate([None, codecs.GzipCodec(), [codecs.ZstdCodec(checksum=True), codecs.Crc32cCodec()]]):
        add(f"codecs/{i}", data, (3, 4, 5), compressors=chain)
    add("codecs/numcodecs", data, (3, 4, 5), compressors=[codecs.numcodecs.Shuffle(), codecs.numcodecs.Zlib()])
    add("codecs/delta", data, (3, 4, 5), filters=[codecs.numcodecs.Delta(dtype="<i4")])
    orders = [codecs.TransposeCodec(order=order) for order in [(1, 2, 0), (0, 2, 1)]]
    add("codecs/transposed", data, (3, 4, 5), filters=orders[:1])
    add("codecs/transposed-twice", data, (3, 4, 5), filters=orders)
    add("codecs/dots", data, (3, 4, 5), chunk_key_encoding={"name": "default", "separator": "."})
    add("codecs/v2-keys", data, (3, 4, 5), chunk_key_encoding={"name": "v2", "separator": "."})
    for end in ["start", "end"]:
        shards = {"shape": (2, 6, 10), "index_location": end}
        add(f"shards/{end}", data, (1, 3, 5), np.s_[1:, :7, :9], shards=shards, fill_value=-1)
    add("shards/text", np.array(words, object), (2,), shards=(4,), dtype=str)
    add("types/vlen-bytes", np.array([b"a\0", b"", b"\xff"], object), (2,), dtype="variable_length_bytes")


def add_objects():
    """Add arrays of references and compounds, laid out as hdmf-zarr does."""
    reference = type("ZarrReference", (dict,), {"__module__": "hdmf_zarr.utils"})
    sys.modules["hdmf_zarr"] = sys.modules["hdmf_zarr.utils"] = types.SimpleNamespace(ZarrReference=reference)
    first, second = (reference(source=".", path=path, object_id=None) for path in ["/types", "/"])
    marks = [{"name": "n", "dtype": "int64"}, {"name": "x", "dtype": "float32"}, {"name": "to", "dtype": "object"}]
    rows = [(-(2**40), 0.5, first), (300, -1.0, second), (-1, 2.0, first)]
    for i, codec in enumerate([numcodecs.JSON(), *(numcodecs.Pickle(protocol) for protocol in range(2, 6))]):
        add(f"objects/text-{i}", np.array(words, object).reshape(2, 3), (2, 2), object_codec=codec)
        add(f"objects/refs-{i}", np.array([first, second, first]), (2,), object_codec=codec).attrs["zarr_dtype"] = "object"
        lists = np.empty(3, object)
        lists[:] = [[np.int64(n), np.float32(x), to] if i else [n, x, to] for n, x, to in rows]
        add(f"objects/lists-{i}", lists, (2,), object_codec=codec).attrs["zarr_dtype"] = marks
        if i:
            structs = np.array(rows, [("n", "i8"), ("x", "f4"), ("to", "O")])
            add(f"objects/structs-{i}", structs, (3,), object_codec=codec).attrs["zarr_dtype"] = marks
    add("types/vlen-bytes", np.array([b"a\0", b"", b"\xff"], object), (2,), dtype=bytes)
    add("codecs/folders", samples("i4", 60).reshape(6, 10), (4, 4), dimension_separator="/")


add_types()
add_fills()
add_blosc()
add_v2_codecs() if zarr_format == 2 else add_v3_codecs()
if old:
    add_objects()
zarr.consolidate_metadata(store)
print(json.dumps([describe.read(store)]))
