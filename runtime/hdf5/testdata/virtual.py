"""Write virtual datasets whose sources are hard to come by. Usage: virtual.py FOLDER"""

import os
import sys

import h5py
import numpy as np


def main(folder):
    os.makedirs(f"{folder}/top/below")
    for name in "outside.h5", "top/beside.h5", "top/below/deep.h5":
        with h5py.File(f"{folder}/{name}", "w") as f:
            f["x"], f["soft"] = np.arange(1, 5, dtype="u1"), h5py.SoftLink("/x")
            f["large"], f["short"] = np.arange(300, 304), np.ones(3, "u1")
    os.symlink("../outside.h5", f"{folder}/top/escape.h5")
    with h5py.File(f"{folder}/top/main.h5", "w") as f:
        for name, (file, path) in {
            "beside": ("beside.h5", "x"),
            "below": ("below/deep.h5", "soft"),
            "absolute": (f"{folder}/top/below/deep.h5", "x"),
            "moved": ("/somewhere/else/beside.h5", "x"),
            "nested": (".", "beside"),
            "no file": ("gone.h5", "x"),
            "no dataset": ("beside.h5", "gone"),
            "above": ("../outside.h5", "x"),
            "absolute above": (f"{folder}/outside.h5", "x"),
            "escape": ("escape.h5", "x"),
            "too large": ("beside.h5", "large"),
            "too short": ("beside.h5", "short"),
            "circle": (".", "circle"),
        }.items():
            layout = h5py.VirtualLayout((5,), "u1")
            source = h5py.VirtualSource(file, path, (5 if file == "." else 4,))
            layout[1:] = source[1:] if file == "." else source
            f.create_virtual_dataset(name, layout, fillvalue=9)
    with open(f"{folder}/view.json", "w") as out:
        out.write(f'{{"{folder}/top": {{}}}}')


if __name__ == "__main__":
    main(*sys.argv[1:])
