const assert = require('node:assert');
const test = require('node:test');
const { total } = require('../src/basket');

test('nothing costs nothing', () => assert.equal(total(0, 0), 0));
test('several items', () => assert.equal(total(5, 3), 15));
