#!/bin/sh
set -eu
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { split } from "./src/split.js";
assert.deepEqual(split(200, 3), [67, 67, 66]);
assert.deepEqual(split(100, 3), [34, 33, 33]);
assert.deepEqual(split(5, 7), [1, 1, 1, 1, 1, 0, 0]);
JS
