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

/// The name that a misspelt `key` most likely stands for.
pub(super) fn closest<'a>(key: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.replace('_', "").to_ascii_lowercase();
    let key = fold(key);
    let scored = names.map(|name| (strsim::osa_distance(&key, &fold(name)), name));
    let (distance, name) = scored.min()?;
    (distance <= key.len().div_ceil(3).min(3)).then_some(name)
}
