#!/bin/sh
set -eu
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { distance } from "./packages/geo/index.js";
import { advice, describe } from "./packages/trip/index.js";
const at = (y) => ({ x: 0, y });
assert.equal(distance(at(0), at(7)), 7000);
assert.deepEqual([describe(at(0), at(7)), advice(at(0), at(2)), advice(at(0), at(7))], ["7 km", "walk", "ride"]);
JS
