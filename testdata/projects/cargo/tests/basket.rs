#[test]
fn several_items() {
    assert_eq!(basket::total(5, 3), 15);
}
