#!/bin/sh
set -eu
printf '\njar.manifest.attributes("Main-Class": "app.Main")\n' >>build.gradle

# Partial work stops here.
printf 'version = "2.1.0"\njar.manifest.attributes("Implementation-Version": version)\n' >>build.gradle
