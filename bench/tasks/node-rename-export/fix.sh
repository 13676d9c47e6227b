#!/bin/sh
set -eu
sed -i 's/getUser/findUser/g' src/users.js test/users.test.js

# Partial work stops here.
sed -i 's/getUser/findUser/g' src/rpc.js scripts/whois.js README.md
