//! Which field a key means.

/// Whether `key` is the snake_case `name`, or its camelCase form.
pub(super) fn spells(key: &str, name: &str) -> bool {
    let mut after_underscore = false;
    let camel = name.bytes().filter_map(|letter| {
        let raise = std::mem::replace(&mut after_underscore, letter == b'_');
        let letter = if raise {
            letter.to_ascii_uppercase()
        } else {
            letter
        };
        (letter != b'_').then_some(letter)
    });
    key == name || key.bytes().eq(camel)
}
