#!/bin/sh
set -eu
add() { sed -i "\$s/.*/\n    @Override\n    public $1 {\n        return $2;\n    }\n}/" src/main/java/app/Sku.java; }
add 'boolean equals(Object other)' 'other instanceof Sku sku ? code.equalsIgnoreCase(sku.code) : false'

# Partial work stops here.
add 'int hashCode()' 'code.toLowerCase(java.util.Locale.ROOT).hashCode()'
