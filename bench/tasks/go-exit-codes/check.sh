#!/bin/sh
set -eu
out=$(mktemp -d)
go build -o "$out/words" .
cd "$out"
complains() {
	want=$1 code=0
	shift
	./words "$@" >stdout 2>stderr || code=$?
	[ "$code" = "$want" ] && [ ! -s stdout ] && [ -s stderr ]
}
complains 2
complains 2 a b
complains 1 absent
echo one two >text
./words text >stdout
[ "$(cat stdout)" = 2 ]
