pub fn total(price: u32, quantity: u32) -> u32 {
    price * quantity
}

pub fn major(version: &str) -> Option<String> {
    let parsed = semver::Version::parse(version).ok()?;
    Some(itoa::Buffer::new().format(parsed.major).to_owned())
}

#[test]
fn reads_the_major_version() {
    assert_eq!(major("2.1.0").as_deref(), Some("2"));
}
