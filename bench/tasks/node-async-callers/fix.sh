#!/bin/sh
set -eu
sed -i 's/export function/export async function/' src/store.js

# Partial work stops here.
sed -i 's/export function/export async function/' src/cart.js src/badge.js
sed -i 's/items.map(loadPrice)/(await Promise.all(items.map(loadPrice)))/' src/cart.js
sed -i 's/return loadPrice(item)/return (await loadPrice(item))/' src/badge.js
