//! Compares names where most differ, as in looking for a field.

use smol_str::SmolStr;

/// As `==`, which in the page's build makes three calls before it looks at the lengths.
#[inline(always)]
pub fn same(key: &SmolStr, name: &str) -> bool {
    key.len() == name.len() && key.as_bytes() == name.as_bytes()
}
