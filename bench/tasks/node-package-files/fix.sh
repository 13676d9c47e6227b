#!/bin/sh
set -eu
sed -i 's|"./src/index.js"|&, "./formal": "./src/formal.js"|' package.json

# Partial work stops here.
sed -i 's|\["src"\]|["src", "templates"]|' package.json
