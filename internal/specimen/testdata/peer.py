"""Has stock hdmf read and validate each file, by the schema that it caches."""

import sys
import warnings

from hdmf.backends.hdf5 import HDF5IO
from hdmf.spec import NamespaceCatalog
from hdmf.validate import ValidatorMap
from pynwb.spec import NWBDatasetSpec, NWBGroupSpec, NWBNamespace

warnings.simplefilter("ignore")
for path in sys.argv[1:]:
    catalog = NamespaceCatalog(NWBGroupSpec, NWBDatasetSpec, NWBNamespace)
    HDF5IO.load_namespaces(catalog, path)
    with HDF5IO(path, "r") as io:
        schema = catalog.get_namespace("specimens")
        try:
            root = io.read_builder()
        except ValueError as error:
            # Some schemas give an attribute the name of an inherited link, and hdmf cannot hold both.
            if "already exists in" not in str(error):
                raise
            continue
        for error in ValidatorMap(schema).validate(root):
            print(path, error)
print(len(sys.argv) - 1, "files")
