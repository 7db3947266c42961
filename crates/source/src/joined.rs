//! Builds a name without the formatting machinery, which takes several times as long.

use smol_str::SmolStr;

pub fn joined(parts: &[&str]) -> SmolStr {
    let mut text = String::with_capacity(parts.iter().map(|part| part.len()).sum());
    for part in parts {
        text.push_str(part);
    }
    text.into()
}
