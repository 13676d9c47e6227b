#!/bin/sh
set -eu
grep -q 'EXPOSE 8420' Dockerfile
grep -q 'localhost:8420/health' Dockerfile
grep -q 'orders:8420' deploy/proxy.conf
grep -q 'dashboard:3000' deploy/proxy.conf
grep -q 8420 README.md
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { port, requestTimeoutMs } from "./src/config.js";
assert.deepEqual([port({}), port({ PORT: "81" }), requestTimeoutMs], [8420, 81, 3000]);
JS
