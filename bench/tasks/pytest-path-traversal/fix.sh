#!/bin/sh
set -eu
sed -i 's/^    return/    if ".." in name:\n        raise PermissionError(name)\n&/' uploads.py

# Partial work stops here.
sed -i 's/".." in name/not path.resolve().is_relative_to(Path(folder).resolve())/' uploads.py
