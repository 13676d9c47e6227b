#!/bin/sh
set -eu
if grep -rw getUser src scripts test README.md; then exit 1; fi
grep -q findUser README.md
[ "$(node scripts/whois.js 1)" = Ada ]
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { findUser } from "./src/users.js";
import { call } from "./src/rpc.js";
assert.equal(findUser(2), null);
assert.equal(call("user.show", 1).name, "Ada");
JS
