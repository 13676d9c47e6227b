pub fn total(price: u32, quantity: u32) -> u32 {
    price * quantity
}

#[test]
fn nothing_costs_nothing() {
    assert_eq!(total(0, 0), 0);
}
