"""Turn the ndx-awkward that a file caches into an older version, with other members."""

import json
import sys

import h5py

LATER = {"Scalars": {"a_text", "a_default", "d_text"}, "Rig": {"right"}, "Log": {"words", "words_index"}}

with h5py.File(sys.argv[1], "r+") as file:
    versions = file["specifications/ndx-awkward"]
    versions.move("0.1.0", "0.0.1")
    sources = versions["0.0.1"]
    del sources["original"]
    sources["namespace"][()] = sources["namespace"].asstr()[()].replace("0.1.0", "0.0.1")
    source = json.loads(sources["ndx-awkward.extensions"][()])
    for group in source["groups"]:
        name = group["neurodata_type_def"]
        for kind in {"attributes", "datasets", "links"} & set(group):
            group[kind] = [member for member in group[kind] if member.get("name") not in LATER.get(name, ())]
        if name == "Arrays":
            del group["datasets"][0]["quantity"]
    sources["ndx-awkward.extensions"][()] = json.dumps(source)
