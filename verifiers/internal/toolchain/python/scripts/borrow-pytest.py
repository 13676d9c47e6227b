"""Makes a virtual environment with this Python's pytest and none of its other packages."""

import compileall
import glob
import importlib.util
import os
import shutil
import sys
import venv

NEEDED = (
    "pytest _pytest py pluggy iniconfig packaging pygments"
    " exceptiongroup tomli typing_extensions attr importlib_metadata zipp"
).split()

if importlib.util.find_spec("pytest") is None:
    sys.exit("pytest is not in the image and could not be fetched; run `nuhuh prepare` with a network")

target = sys.argv[1]
venv.create(target, symlinks=True)
site = os.path.join(target, "lib", "python%d.%d" % sys.version_info[:2], "site-packages")
for name in NEEDED:
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.origin:
        continue
    if spec.submodule_search_locations:
        package = os.path.dirname(spec.origin)
        for folder in [package] + glob.glob(glob.escape(package) + "-*-info"):
            if os.path.isdir(folder):
                shutil.copytree(folder, os.path.join(site, os.path.basename(folder)))
    else:
        shutil.copy2(spec.origin, site)
compileall.compile_dir(site, quiet=2)

script = os.path.join(target, "bin", "pytest")
with open(script, "w") as out:
    out.write("#!%s/bin/python\nimport pytest\nraise SystemExit(pytest.console_main())\n" % target)
os.chmod(script, 0o755)
