"""Do the job of main.go with PyNWB.

Usage: twophoton.py MOVIE.raw FILE.nwb < CELLS.json
"""

import json
import sys
from datetime import datetime
from uuid import uuid4

import numpy as np
from pynwb import NWBHDF5IO, H5DataIO, NWBFile
from pynwb.file import Subject
from pynwb.ophys import Fluorescence, ImageSegmentation, OpticalChannel, TwoPhotonSeries


def main() -> None:
    found = json.load(sys.stdin)
    file = NWBFile("Drifting gratings.", str(uuid4()), datetime.now().astimezone())
    file.subject = Subject(subject_id="m17", species="Mus musculus")
    scope = file.create_device(name="microscope")
    green = OpticalChannel(name="green", description="Green light.", emission_lambda=510.0)
    plane = file.create_imaging_plane(
        name="plane", optical_channel=green, device=scope, excitation_lambda=920.0, indicator="GCaMP6f", location="V1"
    )

    movie = H5DataIO(np.fromfile(sys.argv[1], "uint8").reshape(-1, 64, 64), compression="gzip")
    file.add_acquisition(TwoPhotonSeries(name="movie", data=movie, unit="a.u.", imaging_plane=plane, rate=30.0))

    ophys = file.create_processing_module(name="ophys", description="Cells and their traces.")
    segmentation = ophys.add(ImageSegmentation())
    cells = segmentation.create_plane_segmentation(name="cells", description="Somata.", imaging_plane=plane)
    for cell in found["Cells"]:
        cells.add_roi(pixel_mask=[(pixel["X"], pixel["Y"], pixel["Weight"]) for pixel in cell["PixelMask"]])
    values = np.array(found["Traces"], "float32").reshape(-1, len(cells))
    rois = cells.create_roi_table_region("All cells.", region=list(range(len(cells))))
    fluorescence = ophys.add(Fluorescence())
    fluorescence.create_roi_response_series(name="traces", data=values, unit="a.u.", rois=rois, rate=30.0)
    with NWBHDF5IO(sys.argv[2], "w") as io:
        io.write(file)


if __name__ == "__main__":
    main()
