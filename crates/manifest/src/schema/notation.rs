//! The manifests' conventions, for other hand-written formats that should feel the same.

use std::time::Duration;

/// Reads a duration as Istio's fields spell it, such as `500ms` or `1m30s`.
pub fn duration(text: &str) -> Option<Duration> {
    super::scalar::duration(text)
}

/// The name among `known` that `written` most likely misspells.
pub fn likely_meant<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    source::closest(written, &mut known.iter().copied())
}
