#!/bin/sh
set -eu
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { once } from "node:events";
import { createApp } from "./src/app.js";
const app = createApp().listen(0, "127.0.0.1");
await once(app, "listening");
const get = (path, headers) => fetch(`http://127.0.0.1:${app.address().port}${path}`, { headers });
const health = await get("/healthz");
assert.equal(health.status, 200);
assert.match(health.headers.get("content-type"), /json/);
assert.deepEqual(await health.json(), { status: "ok" });
assert.equal((await get("/notes")).status, 401);
assert.equal((await get("/notes", { authorization: "Bearer letmein" })).status, 200);
app.close().closeAllConnections();
JS
