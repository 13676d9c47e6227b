#!/bin/sh
set -eu
cat >slug.py <<'PY'
import re


def slugify(title):
    slug = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")
    return slug
PY

# Partial work stops here.
sed -i 's/^import re/&\nimport unicodedata/
s/^def .*/&\n    title = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))/
s/return slug/return slug[:20].rstrip("-") or "untitled"/' slug.py
