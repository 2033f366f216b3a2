"""Write down what h5py reads, for view_test.go. Usage: view.py OUTPUT.json FILE...

The output has, for each file, a line for each object and attribute. Values are
given as a checksum of their columns, one after another.
"""

import json
import struct
import sys
import zlib

import h5py
import numpy as np
from h5py import h5o, h5r, h5s

try:
    import hdf5plugin  # noqa: F401
except ImportError:
    pass


def spell(t):
    """Name a type as spell in view_test.go does."""
    if t.subdtype:
        base, shape = t.subdtype
        return f"{np.prod(shape)}*{spell(base)}"
    if t.names:
        return "{" + ",".join(f"{n}:{spell(t[n])}" for n in t.names) + "}"
    if text := h5py.check_string_dtype(t):
        return f"S{text.length}" if text.length else "text"
    if (item := h5py.check_vlen_dtype(t)) is not None:
        return f"[{spell(np.dtype(item))}]"
    if h5py.check_ref_dtype(t):
        return "ref"
    labels = sorted((h5py.check_enum_dtype(t) or {}).items())
    size = min(t.itemsize, {"f": 8, "c": 16}.get(t.kind, t.itemsize))
    order = ">" if t.byteorder == ">" else ""
    return f"{order}{t.kind}{size}" + "".join(f" {k}={v}" for k, v in labels)


class View:
    def __init__(self, file):
        self.file, self.lines, self.first, objects = file, {}, {}, []
        self.walk("/", file["/"], objects)
        for path, o in objects:
            for name in o.attrs:
                self.add(f"{path}@{name}", lambda o=o, n=name: self.attribute(o, n))
            if isinstance(o, h5py.Dataset):
                self.add(path, lambda o=o: self.dataset(o))
            elif isinstance(o, h5py.Datatype):
                self.add(path, lambda o=o: "type " + spell(o.dtype))

    def add(self, key, describe):
        try:
            self.lines[key] = describe()
        except (OSError, TypeError, ValueError, KeyError) as error:
            self.lines[key] = f"h5py fails: {error}"

    def walk(self, path, o, objects):
        first = self.first.setdefault(h5o.get_info(o.id).addr, path)
        if first != path:
            self.lines[path] = "same as " + first
            return
        objects.append((path, o))
        if not isinstance(o, h5py.Group):
            return
        self.lines[path] = "group"
        for name in sorted(o, key=str.encode):
            at, link = f"{path.rstrip('/')}/{name}", o.get(name, getlink=True)
            if isinstance(link, h5py.SoftLink):
                self.lines[at] = "link to " + link.path
            elif isinstance(link, h5py.ExternalLink):
                self.lines[at] = f"link to /{link.path.strip('/')} in {link.filename}"
            else:
                self.walk(at, o[name], objects)

    def attribute(self, o, name):
        stored = o.attrs.get_id(name)
        return self.array(stored.dtype, stored.shape, lambda: o.attrs[name])

    def dataset(self, d):
        storage = f" in {list(d.chunks)}".replace(",", "") if d.chunks else ""
        return self.array(d.dtype, d.shape, lambda: d[...]) + storage

    def array(self, t, shape, read):
        if shape is None:
            return spell(t) + " null"
        values, crc = read(), 0
        if not shape and not t.subdtype and t.kind == "O":
            is_boxed = isinstance(values, np.ndarray) and values.shape == ()
            values = [values[()] if is_boxed else values]
        elif not isinstance(values, np.ndarray):
            values = np.array(values, t)
        for part in self.columns(t, values):
            crc = zlib.crc32(part, crc)
        return f"{spell(t)} {str(list(shape)).replace(',', '')} {crc:08x}"

    def columns(self, t, values):
        t = t.base
        if isinstance(values, np.ndarray):
            values = values.ravel()
        if t.names:
            for name in t.names:
                yield from self.columns(t[name], values[name])
        elif t.kind in "SO":
            for value in values:
                yield from self.item(t, value)
        elif t.kind in "fc" and t.itemsize > {"f": 8, "c": 16}[t.kind]:
            yield values.astype({"f": "<f8", "c": "<c16"}[t.kind]).tobytes()
        else:
            yield values.astype(t).tobytes()

    def item(self, t, value):
        if h5py.check_ref_dtype(t):
            value = self.reference(value)
        if isinstance(value, str):
            value = value.encode(errors="surrogateescape")
        yield struct.pack("<I", len(value))
        if isinstance(value, bytes):
            yield value
        elif len(value):
            yield from self.columns(np.dtype(h5py.check_vlen_dtype(t)), value)

    def reference(self, ref):
        if not ref:
            return ""
        try:
            path = self.first[h5o.get_info(self.file[ref].id).addr]
        except (KeyError, ValueError):
            return "?"
        if not isinstance(ref, h5py.RegionReference):
            return path
        space = h5r.get_region(ref, self.file.id)
        match space.get_select_type():
            case h5s.SEL_ALL:
                return path
            case h5s.SEL_NONE:
                region = {"blocks": []}
            case h5s.SEL_POINTS:
                region = {"points": space.get_select_elem_pointlist().tolist()}
            case _:
                blocks = space.get_select_hyper_blocklist().tolist()
                region = {"blocks": [[a, [i + 1 for i in b]] for a, b in blocks]}
        return path + "\0" + json.dumps(region, separators=(",", ":"))


def main(output, *paths):
    views = {}
    for path in paths:
        with h5py.File(path) as file:
            views[path] = View(file).lines
    with open(output, "w") as out:
        json.dump(views, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
