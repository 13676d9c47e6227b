#!/bin/sh
set -eu
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { loadPrice } from "./src/store.js";
import { total } from "./src/cart.js";
import { badge } from "./src/badge.js";
assert.ok(loadPrice("tea") instanceof Promise);
assert.equal(await total(["tea", "jam", "tea"]), 600);
assert.deepEqual([await badge("jam"), await badge("tea")], ["free", ""]);
JS
