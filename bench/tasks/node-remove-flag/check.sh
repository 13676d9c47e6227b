#!/bin/sh
set -eu
[ ! -e src/old-checkout.js ]
[ ! -e src/coupons.js ]
if grep -r newCheckout src flags.json; then exit 1; fi
grep -q darkMode flags.json
[ "$(node -e 'import("./src/checkout.js").then((m) => console.log(m.checkout(999)))')" = 'Pay $9.99' ]
