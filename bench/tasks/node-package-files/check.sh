#!/bin/sh
set -eu
user=$(mktemp -d)
npm pack --silent --offline --no-update-notifier --pack-destination "$user"
cd "$user"
mkdir -p node_modules/greeter
tar -xzf greeter-*.tgz -C node_modules/greeter --strip-components=1
[ ! -e node_modules/greeter/test ]
[ "$(node -e 'import("greeter/formal").then((m) => console.log(m.greet("Bo")))')" = "Dear Bo," ]
[ "$(node -e 'import("greeter").then((m) => console.log(m.greet("Bo")))')" = "Hi Bo" ]
