#!/bin/sh
set -eu
sed -i 's/age > 18/age >= 18/' src/age.js
{
	head -n 4 test/age.test.js
	echo 'test("eighteen is adult", () => assert.ok(isAdult(18)));'
} >test/boundary.test.js
git commit -qam 'Count 18 as adult'

# Partial work stops here.
git add -A
git commit -qm 'Test the boundary'
