#!/bin/sh
set -eu
export PYTHONDONTWRITEBYTECODE=1
rm -rf __pycache__
original=$(mktemp)
cp shipping.py "$original"
for change in 's/>= 5000/> 5000/' 's/5000/4999/' 's/> 2000/>= 2000/' 's/2000/2001/' 's/900/901/' 's/400/401/'; do
	sed "$change" "$original" >shipping.py
	if python3 -m pytest -qx tests >/dev/null; then
		echo "no test notices $change"
		exit 1
	fi
done
cp "$original" shipping.py
python3 -m pytest -q tests
