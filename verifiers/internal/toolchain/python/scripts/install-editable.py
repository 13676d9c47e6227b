"""Replaces nuhuh's sketch of an editable install with the one that the project's build backend makes.

Arguments: the backend, then the folders of backend-path. If the backend fails, the sketch stays.
"""

import glob
import importlib
import os
import shutil
import sys
import tempfile
import zipfile


def build(reference: str, folder: str) -> str:
    module, _, attribute = reference.partition(":")
    backend = importlib.import_module(module)
    for name in filter(None, attribute.split(".")):
        backend = getattr(backend, name)
    return os.path.join(folder, backend.build_editable(folder))


def install(wheel: str) -> None:
    (site,) = glob.glob(os.environ["VIRTUAL_ENV"] + "/lib/python3*/site-packages")
    name = os.path.basename(wheel).split("-")[0].lower().replace(".", "_")
    for sketch in glob.glob("%s/%s-*.dist-info" % (site, name)):
        shutil.rmtree(sketch)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)


os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
sys.path[:0] = map(os.path.abspath, sys.argv[2:])
install(build(sys.argv[1], tempfile.mkdtemp()))
