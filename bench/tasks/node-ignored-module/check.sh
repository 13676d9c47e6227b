#!/bin/sh
set -eu
clone=$(mktemp -d)
git add -A
git checkout-index -a --prefix="$clone/"
cd "$clone"
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { report } from "./src/report.js";
assert.equal(report({ tea: 2, jam: 1 }), "item,count\ntea,2\njam,1");
JS
