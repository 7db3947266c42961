//! "Did you mean".

/// The candidate that `written` most likely misspells. Case, `_` and `-` make no difference.
pub fn closest<'a>(
    written: &str,
    candidates: &mut dyn Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let written = fold(written);
    let allowed = (written.len() / 3).clamp(1, 3);
    candidates
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.len().abs_diff(written.len()) <= allowed)
        .map(|(folded, candidate)| (strsim::osa_distance(&written, &folded), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

fn fold(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}
