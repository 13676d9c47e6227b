#!/bin/sh
set -eu
sed -i '/PORT/s/3000/8420/' src/config.js README.md

# Partial work stops here.
sed -i 's/3000/8420/' Dockerfile
sed -i 's/orders:3000/orders:8420/' deploy/proxy.conf
