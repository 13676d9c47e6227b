#!/bin/sh
set -eu
sed -i '/flags/d; /oldCheckout/d' src/checkout.js
rm src/old-checkout.js

# Partial work stops here.
sed -i /newCheckout/d flags.json
rm src/coupons.js
