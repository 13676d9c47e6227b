#!/bin/sh
set -eu
classes=$(mktemp -d)
cat >"$classes/Check.java" <<'JAVA'
import app.Sku;
import java.util.*;

class Check {
    public static void main(String[] args) {
        assert new HashSet<>(List.of(new Sku("ab"), new Sku("AB"), new Sku("cd"))).size() == 2;
        assert !new Sku("ab").equals(null) && !new Sku("ab").equals("ab");
    }
}
JAVA
javac -d "$classes" src/main/java/app/*.java "$classes/Check.java"
java -ea -cp "$classes" Check
