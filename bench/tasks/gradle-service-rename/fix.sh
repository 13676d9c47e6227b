#!/bin/sh
set -eu
mv src/main/java/app/PlainGreeter.java src/main/java/app/SimpleGreeter.java
sed -i s/PlainGreeter/SimpleGreeter/ src/*/java/app/*.java

# Partial work stops here.
sed -i s/PlainGreeter/SimpleGreeter/ src/main/resources/META-INF/services/app.Greeter
