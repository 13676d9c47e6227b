#!/bin/sh
set -eu
grep -qs '2\.1\.0' build.gradle gradle.properties
rm -rf build
./gradlew --offline --no-daemon --quiet jar
[ "$(java -jar build/libs/*.jar)" = "app 2.1.0" ]
