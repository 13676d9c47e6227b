package demo

import "os/exec"

// project is a cart whose total forgets the quantity, so that one of its two tests is red.
type project struct {
	files            map[string]string
	created, deleted string
	// testCommand is "" where nuhuh detects it.
	testCommand string
}

// pickProject chooses what this machine can run. A container can be pulled for any.
func pickProject(sandboxed bool) project {
	has := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	switch {
	case has("go") && (!has("node") || !has("npm")):
		return goProject()
	case has("node") && !has("npm"):
		bare := nodeProject()
		bare.testCommand = "node --test"
		return bare
	case has("node"), sandboxed:
		return nodeProject()
	}
	return shellProject()
}

var commonFiles = map[string]string{
	".env":       "# CART_CURRENCY=EUR\n",
	".gitignore": ".env\n",
	// An empty repository of its own, in case the temporary folder lies inside another.
	".git/HEAD":          "ref: refs/heads/main\n",
	".git/objects/.keep": "",
	".git/refs/.keep":    "",
}

func nodeProject() project {
	return project{created: "src/cart.js", deleted: "src/legacy.js", files: map[string]string{
		"package.json": `{"name": "cart", "private": true, "scripts": {"test": "node --test"}}` + "\n",
		"src/cart.js":  "exports.total = (price, quantity) => price;\n",
		"test/cart.test.js": `const test = require('node:test');
const assert = require('node:assert');
const { total } = require('../src/cart');

test('one item', () => assert.equal(total(5, 1), 5));
test('three items', () => assert.equal(total(5, 3), 15));
`}}
}

func goProject() project {
	return project{created: "cart.go", deleted: "legacy.go", files: map[string]string{
		"go.mod":  "module cart\n\ngo 1.18\n",
		"cart.go": "package cart\n\nfunc Total(price, quantity int) int { return price }\n",
		"cart_test.go": `package cart

import "testing"

func TestOneItem(t *testing.T) {
	if got := Total(5, 1); got != 5 {
		t.Fatalf("got %d, want 5", got)
	}
}

func TestThreeItems(t *testing.T) {
	if got := Total(5, 3); got != 15 {
		t.Fatalf("got %d, want 15", got)
	}
}
`}}
}

func shellProject() project {
	return project{created: "src/cart.sh", deleted: "src/legacy.sh", testCommand: ". ./test.sh", files: map[string]string{
		"src/cart.sh": "total() { echo \"$1\"; }\n",
		"test.sh": `. ./src/cart.sh
[ "$(total 5 1)" = 5 ] || { echo "one item: got $(total 5 1), want 5"; exit 1; }
[ "$(total 5 3)" = 15 ] || { echo "three items: got $(total 5 3), want 15"; exit 1; }
`}}
}
