#!/bin/sh
set -eu
sed -i 's/items=\[\]/items=()/; s/self.items = items/self.items = list(items)/' basket.py

# Partial work stops here.
sed -i 's/notes={}/notes=()/; s/self.notes = notes/self.notes = dict(notes)/' basket.py
