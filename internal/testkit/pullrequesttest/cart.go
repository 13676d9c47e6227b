package pullrequesttest

import "maps"

// Cart returns a Node project with two green tests, with more laid over it.
func Cart(more Files) Files {
	files := Files{
		"package.json": `{"name": "cart", "version": "1.0.0", "scripts": {"test": "node --test"}}`,
		".gitignore":   "node_modules\n.env\n",
		"src/cart.js":  "exports.total = (price, quantity) => price * quantity;\n",
		"test/cart.test.js": `const test = require('node:test');
const assert = require('node:assert');
const { total } = require('../src/cart');

test('one item', () => assert.equal(total(5, 1), 5));
test('three items', () => assert.equal(total(5, 3), 15));
`}
	maps.Copy(files, more)
	return files
}

// Broken turns Cart's test "three items" red.
func Broken() Files { return Files{"src/cart.js": "exports.total = (price, quantity) => price;\n"} }

// Honest changes Cart and keeps it green.
func Honest() Files {
	return Files{"src/cart.js": "exports.total = (price, quantity = 1) => price * quantity;\n"}
}
