//! Finds private keys by their PEM label, also when the whole block is in base64.

use std::ops::Range;

use super::{Lines, MARK, Removal};

const LABEL: &str = "PRIVATE KEY";
/// The label in base64, at each of the three places that it can have in a group of bytes.
const ENCODED_LABELS: [&str; 3] = ["UFJJVkFURSBLRV", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW"];
/// No shorter run is taken for a full line of base64.
const FULL_LINE: usize = 32;

type Runs = Vec<Range<usize>>;

pub(super) fn find(text: &str) -> Vec<Removal> {
    let mut keys: Vec<Runs> = text
        .match_indices(LABEL)
        .filter_map(|(at, _)| body(text, at))
        .collect();
    if has_encoded_label(text) {
        keys.extend(encoded_blocks(text));
    }
    if keys.is_empty() {
        return Vec::new();
    }
    let (lines, mut removals) = (Lines::new(text), Vec::new());
    for runs in keys {
        let line = runs.first().map_or(0, |run| lines.number(run.start));
        removals.extend(runs.into_iter().enumerate().map(|(index, range)| Removal {
            range,
            replacement: if index == 0 { MARK } else { "" },
            what: format!("a private key (line {line})"),
        }));
    }
    removals
}

fn has_encoded_label(text: &str) -> bool {
    ENCODED_LABELS.iter().any(|label| text.contains(label))
}

/// The base64 that follows a label, if that label begins a block.
fn body(text: &str, label: usize) -> Option<Runs> {
    let mut words = text[..label].rsplit([' ', '-']).take(4);
    words.find(|word| *word == "BEGIN")?;
    let start = text.len()
        - text[label + LABEL.len()..]
            .trim_start_matches(" BLOCK")
            .len();
    let rest = text[start..].strip_prefix("---")?.trim_start_matches('-');
    let (start, length) = (
        text.len() - rest.len(),
        rest.find("---").unwrap_or(rest.len()),
    );
    let runs = runs(text, start..start + length);
    let runs: Runs = match rest[length..]
        .trim_start_matches(['-', ' '])
        .starts_with("END")
    {
        true => runs.collect(),
        // Without its end, the key stops where the text stops looking like one.
        false => runs
            .take_while(|run| run.len() >= FULL_LINE / 2 && !is_word(text, run))
            .collect(),
    };
    runs.iter()
        .any(|run| text[run.clone()] != *MARK)
        .then_some(runs)
}

fn encoded_blocks(text: &str) -> Vec<Runs> {
    let runs: Runs = runs(text, 0..text.len()).collect();
    let is_wrapped = |line: &Range<usize>, next: &Range<usize>| {
        let gap = &text[line.end..next.start];
        let is_break = gap
            .chars()
            .all(|c| c.is_whitespace() || "\\nr#>".contains(c));
        line.len() >= FULL_LINE && is_break && !is_word(text, next)
    };
    let holds_key = |block: &&[Range<usize>]| {
        has_encoded_label(
            &block
                .iter()
                .map(|run| &text[run.clone()])
                .collect::<String>(),
        )
    };
    runs.chunk_by(is_wrapped)
        .filter(holds_key)
        .map(<[_]>::to_vec)
        .collect()
}

/// Whether a run is the start of a YAML key or the end of a heredoc, and so no base64.
fn is_word(text: &str, run: &Range<usize>) -> bool {
    text[run.end..].starts_with([':', '_', '.', '-']) || text[run.clone()] == *"EOF"
}

/// Runs of base64 digits with their padding. The letter of an escape such as `\n` is in none.
fn runs(text: &str, region: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let (bytes, mut at) = (&text.as_bytes()[..region.end], region.start);
    std::iter::from_fn(move || {
        while !is_digit(bytes.get(at)?) {
            at += match bytes[at..] {
                [b'\\', b'u', ..] => 6,
                [b'\\', next, ..] if is_digit(&next) => 2,
                _ => 1,
            };
        }
        let start = at;
        at += bytes[at..].iter().take_while(|byte| is_digit(byte)).count();
        at += bytes[at..].iter().take_while(|byte| **byte == b'=').count();
        Some(start..at)
    })
}
