"""Loads schemas in hdmf, and prints what goes wrong with each export but not with its source.

The argument is a JSON file of jobs by name. Each has the namespace files of its Imports,
its Source and its Export, in the order to load them.
"""

import functools
import json
import os
import pickle
import signal
import sys
import warnings

import pynwb
from hdmf.spec import NamespaceCatalog
from hdmf.spec.namespace import YAMLSpecReader
from pynwb.spec import NWBDatasetSpec, NWBGroupSpec, NWBNamespace

parse = YAMLSpecReader.read_spec


@functools.cache
def parsed(folder, name):
    return pickle.dumps(parse(YAMLSpecReader(indir=folder), name))


# Parsing NWB for each job would take most of the time.
YAMLSpecReader.read_spec = lambda self, name: pickle.loads(parsed(self.source, name))


def troubles(job, files):
    if job["InPyNWB"]:
        load = pynwb.load_namespaces
    else:
        classes = (NWBGroupSpec, NWBDatasetSpec, NWBNamespace) if job["NWBKeys"] else ()
        load = NamespaceCatalog(*classes).load_namespaces
        with warnings.catch_warnings(action="ignore"):
            for file in job["Imports"] or []:
                load(file)
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            for file in files:
                load(os.path.abspath(file))
        except Exception as error:  # noqa: BLE001 - any failure is the result
            return {f"{type(error).__name__}: {error}"}
    return {str(w.message) for w in caught}


def give_up(*_):
    raise TimeoutError("hdmf does not finish")


signal.signal(signal.SIGVTALRM, give_up)
with open(sys.argv[1]) as stream:
    jobs = json.load(stream)
results = {}
for name, job in jobs.items():
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    found = troubles(job, job["Export"])
    if found and job["Source"]:
        found -= {text for text in troubles(job, job["Source"]) if "Error: " not in text}
    results[name] = sorted(found)
signal.setitimer(signal.ITIMER_VIRTUAL, 0)
print(json.dumps(results))
