#!/bin/sh
set -eu
cat >people.py <<'PY'
import csv


def read_people(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=","))
PY

# Partial work stops here.
sed -i 's/^        return/        separator = ";" if ";" in file.readline() else ","\n        file.seek(0)\n&/; s/delimiter=","/delimiter=separator/' people.py
