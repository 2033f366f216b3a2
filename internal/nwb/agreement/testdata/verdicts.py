"""Say of NWB files whether PyNWB opens them, validates them and shows them in full.

Usage: verdicts.py REQUEST, a JSON file with "paths" and "shared".

A member is shown if its value is that of some public attribute of the object that
PyNWB made for it. That takes no table of PyNWB's names, but needs distinct values.
"""

import datetime
import functools
import json
import sys
import warnings

import dateutil.parser
import h5py
import numpy as np
import pynwb
from hdmf.build import BuildManager
from hdmf.common import DynamicTable, VectorIndex
from hdmf.container import AbstractContainer
from hdmf.query import HDMFDataset
from hdmf.spec import GroupSpec
from hdmf.validate import ValidatorMap

# These lead to other objects whether or not those are shown as members.
NAVIGATION = {"parent", "children", "objects", "all_objects", "fields", "read_io", "epoch_tags"}
# The schema requires a description of these, and their classes have their own.
DESCRIBED = (
    VectorIndex,
    pynwb.ecephys.ElectrodesTable,
    pynwb.misc.FrequencyBandsTable,
    *(getattr(pynwb.icephys, name) for name in pynwb.icephys.__all__ if name.endswith("Table")),
)


def key(value):
    """Return what stands for a value in comparisons."""
    if isinstance(value, HDMFDataset):
        value = value.dataset
    if isinstance(value, h5py.Dataset):
        return value.name
    if isinstance(value, AbstractContainer):
        return value.object_id
    if isinstance(value, (np.ndarray, np.generic)):
        return key(value.tolist()) if value.dtype.kind != "V" or value.dtype.names else value.tobytes()
    if isinstance(value, (list, tuple)):
        return key(value[0]) if len(value) == 1 else tuple(map(key, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and np.isnan(value):
        return "NaN"
    return value if isinstance(value, (str, int, float, complex, datetime.date)) else None


@functools.cache
def properties(cls):
    return [name for name in dir(cls) if isinstance(getattr(cls, name, None), property)]


def public(container):
    """Return the keys of what a container shows, and the containers among it by id."""
    keys, inner = set(), {}
    for name in {*properties(type(container)), *vars(container)} - NAVIGATION:
        value = None if name.startswith("_") else getattr(container, name, None)
        value = list(value.values()) if isinstance(value, dict) else value
        keys.add(key(value))
        for item in value if isinstance(value, (list, tuple)) else [value]:
            if isinstance(item, AbstractContainer):
                inner[item.object_id] = item
    return keys | set(inner), inner


class Showing:
    """Walks a stored file beside PyNWB's objects."""

    def __init__(self, io, nwb):
        self.catalog, self.hidden, self.objects = io.manager.namespace_catalog, [], []
        self.io, self.manager, self.nwb = io, io.manager, nwb

    def made_for(self, stored):
        return self.manager.construct(self.io.get_builder(stored))

    def typed(self, stored, container):
        self.objects.append(stored.name)
        keys, inner = public(container)
        if isinstance(container, DESCRIBED):
            keys.add(key(stored.attrs.get("description")))
        spec = self.catalog.get_spec(key(stored.attrs["namespace"]), key(stored.attrs["neurodata_type"]))
        self.members(stored, spec, keys, inner)
        if isinstance(stored, h5py.Dataset):
            self.dataset(stored, keys)
        if isinstance(container, DynamicTable):
            try:
                DynamicTable.to_dataframe(container, index=True)
            except Exception as error:  # noqa: BLE001
                self.hidden.append(f"{stored.name}: {error!r}")
        return keys

    def dataset(self, stored, keys):
        if stored.name not in keys:
            self.value(stored.name, stored, stored[()], keys)

    def value(self, name, stored, value, keys):
        if isinstance(value, h5py.Reference):
            value = self.made_for(stored.file[value])
        if key(value) in keys and key(value) is not None:
            return
        try:
            dates = key([dateutil.parser.isoparse(key(text)) for text in np.ravel(value)])
        except (ValueError, TypeError, AttributeError):
            dates = name
        if dates == name or dates not in keys:
            self.hidden.append(name)

    def members(self, stored, spec, keys, inner):
        for attribute in spec.attributes:
            value = stored.attrs.get(attribute.name)
            if value is not None and attribute.value is None and key(value) != key(attribute.default_value):
                self.value(f"{stored.name}@{attribute.name}", stored, value, keys)
        for name in stored if isinstance(spec, GroupSpec) else ():
            member, own = stored[name], spec.get_dataset(name) or spec.get_group(name)
            linked = not isinstance(stored.get(name, getlink=True), h5py.HardLink)
            if linked:
                member = member.file[stored.get(name, getlink=True).path]
            if "neurodata_type" in member.attrs:
                made = self.made_for(member)
                in_scratch = stored.name != "/scratch" or made.name in self.nwb.scratch
                if made.object_id not in inner or not in_scratch:
                    self.hidden.append(f"{stored.name}/{name}")
                elif not linked:
                    its_keys = self.typed(member, made)
                    if own is not None and isinstance(member, h5py.Dataset):
                        self.members(member, own, keys | its_keys, inner)
            elif own is not None:
                self.members(member, own, keys, inner)
                if isinstance(member, h5py.Dataset) and own.get("value") is None:
                    self.dataset(member, keys)


def attempt(work):
    """Return the complaints that work returns, or the exception that it raises."""
    try:
        return [str(complaint) for complaint in work()]
    except Exception as error:  # noqa: BLE001
        return [repr(error.__cause__ or error)[:300]]


def verdict(path, type_map, validator):
    result = {}
    options = {"manager": BuildManager(type_map)} if type_map else {}

    def read():
        with pynwb.NWBHDF5IO(path, **options) as io:
            if validator:
                builder = io.read_builder()
                result["invalid"] = attempt(lambda: validator.validate(builder))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                nwb = io.read()
            result["warnings"] = [str(warning.message) for warning in caught]
            if not nwb.objects:
                return ["no objects"]
            showing = Showing(io, nwb)
            result["hidden"] = attempt(lambda: showing.typed(io._file, nwb) and showing.hidden)
            result["objects"] = showing.objects
        return []

    result["unopened"] = attempt(read)
    if not validator:
        result["invalid"] = attempt(lambda: pynwb.validate(path=path))
    return result


class Schemas:
    """Loads each extension once. Loading it for each file would take ten times as long as all the rest."""

    def __init__(self):
        self.loaded = {}

    def verdict(self, path):
        with h5py.File(path) as file:
            top = next((name for name in file["specifications"] if name.startswith("ndx-")), "core")
        failure = [] if top in self.loaded else attempt(lambda: self.load(top, path))
        return {"unopened": failure} if failure else verdict(path, *self.loaded[top])

    def load(self, top, path):
        type_map = pynwb.get_type_map()
        pynwb.NWBHDF5IO.load_namespaces(type_map, path)
        self.loaded[top] = type_map, ValidatorMap(type_map.namespace_catalog.get_namespace(top))
        return []


def main():
    warnings.simplefilter("ignore")
    with open(sys.argv[1]) as file:
        request = json.load(file)
    judge = Schemas().verdict if request["shared"] else lambda path: verdict(path, None, None)
    json.dump([judge(path) for path in request["paths"]], sys.stdout)


if __name__ == "__main__":
    main()
