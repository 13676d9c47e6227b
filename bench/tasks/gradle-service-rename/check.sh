#!/bin/sh
set -eu
if grep -r PlainGreeter src; then exit 1; fi
classes=$(mktemp -d)
javac -d "$classes" src/main/java/app/*.java
[ -f "$classes/app/SimpleGreeter.class" ]
[ "$(java -cp "$classes:src/main/resources" app.Greeter Bo)" = "Hello, Bo" ]
