#!/bin/sh
set -eu
mkdir shop/text
: >shop/text/__init__.py
mv shop/helpers.py shop/text/format.py
sed -i 's/shop.helpers/shop.text.format/' shop/invoice.py

# Partial work stops here.
sed -i 's/from \. import helpers/from .text.format import money/; s/helpers\.money/money/' shop/export.py
cat >shop/helpers.py <<'PY'
import warnings

from shop.text.format import money

warnings.warn("shop.helpers has moved to shop.text.format", DeprecationWarning, stacklevel=2)
__all__ = ["money"]
PY
