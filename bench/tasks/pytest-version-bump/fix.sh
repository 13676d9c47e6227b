#!/bin/sh
set -eu
sed -i 's/1\.4\.2/1.5.0/' pyproject.toml docs/install.md
sed -i 's/^## Unreleased/&\n\n## 1.5.0/' CHANGELOG.md

# Partial work stops here.
sed -i 's/(1, 4, 2)/(1, 5, 0)/' tally/__init__.py
