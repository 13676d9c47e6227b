#!/bin/sh
set -eu
node --input-type=module <<'JS'
import assert from "node:assert/strict";
import { t } from "./src/i18n.js";
const texts = ["en", "de", "fr"].map((language) => t(language, "cart.removed", { item: "XYZ" }));
assert.equal(texts[0], "Removed XYZ from your cart");
assert.equal(new Set(texts).size, 3);
texts.forEach((text) => assert.match(text, /XYZ/));
JS
