//! Finds secrets line by line, where there is no tree. When in doubt, it removes.

use std::ops::Range;

use super::lines::split;
use super::{DATA_KEYS, INLINE_KEYS, KEY_FIELDS, KEY_GROUPS, Lines, MARK, Removal};
use super::{is_among, is_blank};

/// What may stay of a Secret that does not parse.
const PUBLIC_KEYS: &[&str] = &["apiVersion", "kind", "name", "namespace", "type"];
const PUNCTUATION: [char; 6] = ['"', '\'', '\\', ' ', '\t', '\u{a0}'];

pub(super) fn is_suspect(text: &str) -> bool {
    !secret_keys(text).is_empty()
}

/// In prose, comments and strings, indentation tells how far a secret value reaches.
pub(super) fn in_text(lines: &Lines, region: Range<usize>) -> Vec<Removal> {
    let keys = secret_keys(&lines.text[region.clone()]);
    sweep(lines, region, &keys, false)
}

/// In a broken Secret the indentation may be the mistake, so only what names it is kept.
pub(super) fn in_broken(lines: &Lines, region: Range<usize>) -> Vec<Removal> {
    let text = &lines.text[region.clone()];
    let (mut keys, is_secret) = (secret_keys(text), is_secret(text, true));
    if is_secret {
        keys.extend(DATA_KEYS);
    }
    sweep(lines, region, &keys, is_secret)
}

/// The keys that have secret values in this text.
fn secret_keys(text: &str) -> Vec<&'static str> {
    let has = |keys| after_key(text, keys).is_some();
    let mut keys = Vec::new();
    if is_secret(text, false) {
        keys.extend(DATA_KEYS);
    }
    if has(INLINE_KEYS) && (has(KEY_FIELDS) || has(KEY_GROUPS)) {
        keys.extend(INLINE_KEYS);
    }
    keys
}

fn is_secret(text: &str, is_broken: bool) -> bool {
    // The colons of a broken document cannot be relied on.
    let words = || {
        text.split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
    };
    let is_kind =
        |(key, value)| is_among(key, &["kind"]) && is_among(value, &["Secret", "SecretList"]);
    let has_data = match is_broken {
        true => words().any(|word| is_among(word, DATA_KEYS)),
        false => after_key(text, DATA_KEYS).is_some(),
    };
    has_data
        && (after_key(text, &["stringData"]).is_some() || words().zip(words().skip(1)).any(is_kind))
}

/// The place after the colon of the first of `keys`, however it is quoted.
fn after_key(text: &str, keys: &[&str]) -> Option<usize> {
    let is_key = |at: &usize| {
        let before = text[..*at].trim_end_matches(PUNCTUATION);
        let word = before
            .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next();
        // In a quoted string, a key may follow the `n` of an escaped line break.
        word.is_some_and(|word| {
            is_among(word, keys) || is_among(word.trim_start_matches('n'), keys)
        })
    };
    text.match_indices(':')
        .map(|(at, _)| at)
        .find(is_key)
        .map(|at| at + 1)
}

fn sweep(lines: &Lines, region: Range<usize>, keys: &[&str], everything: bool) -> Vec<Removal> {
    let mut removals = Vec::new();
    if keys.is_empty() {
        return removals;
    }
    let what = format!(
        "what may be secret values (from line {} on)",
        lines.number(region.start)
    );
    // The indentation of the secret key, and of the block scalar, that the line is under.
    let (mut secret, mut block) = (None, None);
    for bytes in split(lines.text, region) {
        let line = lines.text[bytes.clone()].trim_end();
        let content =
            line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '#' | '>'));
        let indent = line.len() - content.len();
        if content.is_empty() {
            continue;
        }
        let ends_secret = !everything || after_key(content, &["metadata", "kind"]).is_some();
        secret = secret.filter(|outer| indent > *outer || !ends_secret);
        block = block.filter(|outer| indent > *outer);
        let is_comment = everything && line.trim_start().starts_with('#');
        let opening = after_key(content, keys);
        let from = match opening {
            _ if block.is_some() => 0,
            _ if is_comment && !content.contains(':') => continue,
            _ if secret.is_some() || (everything && !is_public(content)) => value_start(content),
            Some(at) => at,
            None => continue,
        };
        let lacks_colon = everything && is_among(content, DATA_KEYS);
        if opening.is_some() || lacks_colon {
            secret.get_or_insert(indent);
        }
        let value = content[from..].trim_start();
        if block.is_none() && matches!(value, "|" | "|-" | "|+" | ">" | ">-" | ">+") {
            block = Some(indent);
        } else if !is_blank(value.trim_matches(['{', '}', '[', ']', ',', '-'])) {
            let end = bytes.start + line.len();
            let (range, what) = (end - value.len()..end, what.clone());
            removals.push(Removal {
                range,
                replacement: MARK,
                what,
            });
        }
    }
    removals
}

/// After a leading `key: `, or 0 without one.
fn value_start(content: &str) -> usize {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-_./\"'".contains(c);
    match content.split_once(':') {
        Some((key, value))
            if key.trim_start_matches("- ").chars().all(is_name)
                && value.chars().next().is_none_or(char::is_whitespace) =>
        {
            key.len() + 1
        }
        _ => 0,
    }
}

fn is_public(content: &str) -> bool {
    let (key, value) = content.split_at(value_start(content));
    after_key(key, PUBLIC_KEYS).is_some() && !value.contains([':', '&'])
}
