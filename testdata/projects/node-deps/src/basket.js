const ms = require('ms');

exports.total = (price, quantity) => price * quantity;
exports.heldFor = () => ms(60000);
