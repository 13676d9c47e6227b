#!/bin/sh
set -eu
sed -i 's/=> Math.hypot/=> 1000 * Math.hypot/' packages/geo/index.js
sed -i 's/), 5))/), 5000))/' packages/geo/geo.test.js

# Partial work stops here.
sed -i 's|distance(a, b)|distance(a, b) / 1000|' packages/trip/index.js
