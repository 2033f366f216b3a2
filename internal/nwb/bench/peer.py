"""The Python side of the benchmark, the twin of work.go.

Usage: peer.py TASK FOLDER FILE

A task imports what it needs and loads its input before it starts the clock.
"""

from __future__ import annotations

import json
import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

CHANNELS = 64
CHUNKS = (2**20 // (2 * CHANNELS), CHANNELS)
DATA = "acquisition/raw/data"


class Worker:
    """One run of one task."""

    def __init__(self, folder: str, path: str) -> None:
        self.folder, self.path = folder, path
        self.seconds, self.crc, self.written = 0.0, 0, ""

    @contextmanager
    def timed(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        # What our side has written outlasts a power cut, so this must too.
        if self.written and os.path.isfile(self.written):
            with open(self.written, "rb") as file:
                os.fsync(file.fileno())
        self.seconds = time.perf_counter() - start

    def digest(self, data: Any) -> None:
        self.crc = zlib.crc32(data, self.crc)

    def about(self) -> None:
        import h5py
        import hdmf
        import pynwb
        import zarr

        versions = [f"{m.__name__} {m.__version__}" for m in (pynwb, hdmf, zarr, h5py)]
        print(", ".join(versions), "on libhdf5", h5py.version.hdf5_version)
        print(pynwb.__path__[0])
        sys.exit()

    def load_schema(self) -> None:
        """Load NWB's schema with hdmf alone. The path is the folder of pynwb."""
        import hdmf.common
        from hdmf.spec import NamespaceCatalog
        from hdmf.spec.namespace import YAMLSpecReader

        # Without PyNWB's classes, hdmf knows only its own spelling of the keys.
        folder = f"{self.path}/nwb-schema/core"
        reader = YAMLSpecReader(indir=folder)
        read = reader.read_spec
        reader.read_spec = lambda path: json.loads(json.dumps(read(path)).replace('"neurodata_type_', '"data_type_'))
        catalog = NamespaceCatalog()
        catalog.merge(hdmf.common.get_type_map().namespace_catalog)
        catalog.load_namespaces(f"{folder}/nwb.namespace.yaml", reader=reader)
        catalog.get_spec("core", "ElectricalSeries")

    @contextmanager
    def writing(self) -> Iterator[Any]:
        import pynwb

        with self.timed():
            start = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
            nwb = pynwb.NWBFile(session_description="A benchmark.", identifier="bench", session_start_time=start)
            yield nwb
            with pynwb.NWBHDF5IO(self.path, "w") as io:
                io.write(nwb)

    @contextmanager
    def reading(self) -> Iterator[Any]:
        import pynwb

        with self.timed(), pynwb.NWBHDF5IO(self.path) as io:
            yield io.read()

    def write_large(self) -> None:
        self.write_series(self.samples(1))

    def write_series(self, raw: Any = None) -> None:
        import numpy as np
        from pynwb import TimeSeries

        with self.writing() as nwb:
            if raw is not None:
                nwb.add_acquisition(TimeSeries(name="raw", data=raw, unit="volts", rate=1000.0))
            for i in range(2000):
                data = np.arange(i, i + 100, dtype="float32")
                nwb.add_acquisition(TimeSeries(name=f"series{i:05}", data=data, unit="volts", starting_time=float(i), rate=1000.0))

    def read_metadata(self) -> None:
        with self.reading() as nwb:
            for name, s in sorted(nwb.acquisition.items()):
                numbers = f"{s.conversion:.1f} {s.starting_time:.1f} {s.rate:.1f} {s.data.shape[0]}"
                self.digest(f"{name} {s.description} {s.comments} {s.unit} {numbers}\n".encode())

    def read_series_data(self) -> None:
        with self.reading() as nwb:
            for _, s in sorted(nwb.acquisition.items()):
                self.digest(s.data[:])

    def read_one(self) -> None:
        with self.reading() as nwb:
            self.digest(nwb.acquisition["series01234"].data[:])

    def read_one_remote(self) -> None:
        import fsspec
        import h5py
        import pynwb

        http = fsspec.filesystem("http")
        url = f"{os.environ['BENCH_SERVER']}/{os.path.basename(self.path)}"
        with self.timed(), http.open(url, "rb") as remote, h5py.File(remote) as file, pynwb.NWBHDF5IO(file=file) as io:
            self.digest(io.read().acquisition["series01234"].data[:])

    def export(self) -> None:
        import pynwb

        self.written = f"{self.folder}/exported.nwb"
        with self.timed(), pynwb.NWBHDF5IO(self.path, "r") as source, pynwb.NWBHDF5IO(self.written, "w") as copy:
            copy.export(source)

    def validate(self) -> None:
        import pynwb

        with self.timed():
            errors = pynwb.validate(path=self.path)
        if errors:
            sys.exit(str(errors))

    def write_trials(self) -> None:
        with self.writing() as nwb:
            nwb.add_trial_column(name="licks", description="When the animal licked.", index=True)
            for i in range(20000):
                start = float(i)
                licks = [start, start + 0.25, start + 0.5][: 1 + i % 3]
                nwb.trials.add_row(start_time=start, stop_time=start + 0.5, licks=licks, check_ragged=False)

    def read_trials(self) -> None:
        import numpy as np

        with self.reading() as nwb:
            columns = [nwb.trials.id.data[:], *(nwb.trials[name][:] for name in ("start_time", "stop_time", "licks"))]
            for number, start, stop, licks in zip(*columns, strict=True):
                self.digest(np.array([number, start, stop, *licks], "float64"))

    def samples(self, repeats: int) -> Any:
        import numpy as np

        samples = np.fromfile(f"{self.folder}/samples", "int16").reshape(-1, CHANNELS)
        return np.tile(samples, (repeats, 1)) if repeats > 1 else samples

    def write_data(self, data: Any, **storage: Any) -> None:
        """Time h5py alone, then untimed add the least that bindings need."""
        import h5py

        with self.timed(), h5py.File(self.path, "w") as file:
            file.create_dataset(DATA, data=data, **storage)
        with h5py.File(self.path, "r+") as file:
            mark(file)

    def write_gzip(self) -> None:
        self.write_data(self.samples(1), chunks=CHUNKS, shuffle=True, compression="gzip", compression_opts=4)

    def write_array(self) -> None:
        self.write_data(self.samples(4))

    def write_blob(self) -> None:
        self.write_data(self.samples(4).reshape(-1).view("V1"))

    def read_array(self) -> None:
        import h5py

        with self.timed(), h5py.File(self.path) as file:
            data = file[DATA][:]
        self.digest(data.view("uint8"))

    read_blob = read_array

    def write_zarr(self) -> None:
        import zarr

        data = self.samples(1)
        with self.timed():
            root = zarr.open_group(self.path, mode="w")
            root.create_array(DATA, data=data, chunks=CHUNKS)
        mark(root)

    def read_zarr(self) -> None:
        import zarr

        with self.timed():
            data = zarr.open_array(f"{self.path}/{DATA}", mode="r")[:]
        self.digest(data)


def mark(root: Any) -> None:
    root.attrs.update(neurodata_type="NWBFile", namespace="core")
    root["acquisition/raw"].attrs.update(neurodata_type="TimeSeries", namespace="core")


def main(task: str, folder: str, path: str) -> None:
    worker = Worker(folder, path)
    if task.startswith("write"):
        worker.written = path
    getattr(worker, task.replace("-", "_"))()
    print(json.dumps({"Seconds": worker.seconds, "Digest": f"{worker.crc:08x}" if worker.crc else ""}))


if __name__ == "__main__":
    main(*sys.argv[1:])
