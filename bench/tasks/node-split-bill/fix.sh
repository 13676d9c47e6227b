#!/bin/sh
set -eu
sed -i 's/=> share)/=> share + (i < cents % people ? 1 : 0))/' src/split.js

# Partial work stops here.
sed -i 's/Math.round/Math.floor/' src/split.js
