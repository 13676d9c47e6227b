const assert = require('node:assert');
const { total, heldFor } = require('../src/basket');

it('is held for a minute', () => assert.equal(heldFor(), '1m'));
it('several items', () => assert.equal(total(5, 3), 15));
