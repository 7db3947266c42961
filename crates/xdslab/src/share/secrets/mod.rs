//! Takes Secret data and private keys out of a text, and leaves every line where it was.

mod lines;
mod loose;
mod pem;
mod tree;

use std::ops::Range;

use foldhash::HashSet;
use source::Order;
use source::Sources;

use lines::Lines;

/// A plain YAML scalar that is also valid base64, so it can stand wherever a secret stood.
const MARK: &str = "REDACTED";

const DATA_KEYS: &[&str] = &["data", "stringData"];
const INLINE_KEYS: &[&str] = &[
    "inline_string",
    "inlineString",
    "inline_bytes",
    "inlineBytes",
];
/// Envoy's fields whose value is a source of secret bytes.
const KEY_FIELDS: &[&str] = &["private_key", "privateKey", "password", "pkcs12", "secret"];
/// Envoy's fields with such sources further down.
const KEY_GROUPS: &[&str] = &[
    "session_ticket_keys",
    "sessionTicketKeys",
    "generic_secret",
    "genericSecret",
];

/// Bytes to take out, and the words for them in a notice.
struct Removal {
    range: Range<usize>,
    replacement: &'static str,
    what: String,
}

/// Returns what was removed, in words.
pub(super) fn remove(text: &mut String) -> Vec<String> {
    let mut removed = Vec::new();
    let telltales = ["ecret", "SECRET", "stringData"].iter().chain(INLINE_KEYS);
    if telltales.into_iter().any(|word| text.contains(word)) {
        removed.extend(apply(by_structure(text), text));
    }
    removed.extend(apply(pem::find(text), text));
    let mut seen = HashSet::default();
    removed.retain(|what| seen.insert(what.clone()));
    removed
}

/// Documents are cut and parsed just as the lab does it. What that leaves unread is read by line.
fn by_structure(text: &str) -> Vec<Removal> {
    let mut sources = Sources::default();
    sources.update(&[text]);
    let lines = Lines::new(text);
    let mut removals = Vec::new();
    for document in sources.documents() {
        match (document.root(), sources.lines(document.id)) {
            (Some(root), _) => removals.extend(tree::find(root, &sources, &lines)),
            (None, Some(at)) => removals.extend(loose::in_broken(&lines, lines.whole(at))),
            (None, None) => {}
        }
    }
    let set_aside = sources.set_aside().iter().map(|at| lines.whole(*at));
    for region in set_aside.chain(lines.comments()) {
        removals.extend(loose::in_text(&lines, region));
    }
    removals
}

fn apply(mut removals: Vec<Removal>, text: &mut String) -> Vec<String> {
    if removals.is_empty() {
        return Vec::new();
    }
    removals.order_by_key(|removal| (removal.range.start, usize::MAX - removal.range.end));
    let (mut edited, mut done, mut removed) = (String::new(), 0, Vec::new());
    for Removal {
        range,
        replacement,
        what,
    } in removals
    {
        if range.end <= done {
            continue;
        }
        if range.start >= done {
            edited += &text[done..range.start];
            edited += replacement;
        }
        keep_line_breaks(&mut edited, text, range.start.max(done)..range.end);
        done = range.end;
        removed.push(what);
    }
    *text = edited + &text[done..];
    removed
}

/// Also keeps the `>` of quoted mail, and the indentation of what follows on the last line.
fn keep_line_breaks(edited: &mut String, text: &str, range: Range<usize>) {
    let Some((first, rest)) = text[range.clone()].split_once('\n') else {
        return;
    };
    let own_line = text[..range.start].rsplit('\n').next().unwrap_or_default();
    let is_quoted = own_line.trim_start().starts_with('>');
    let goes_on = !text[range.end..].starts_with(['\r', '\n']) && range.end < text.len();
    let (mut previous, mut lines) = (first, rest.split('\n').peekable());
    while let Some(line) = lines.next() {
        *edited += if previous.ends_with('\r') {
            "\r\n"
        } else {
            "\n"
        };
        let content = line.trim_start_matches(|c| c == ' ' || (is_quoted && c == '>'));
        let margin = &line[..line.len() - content.len()];
        *edited += if goes_on && lines.peek().is_none() {
            margin
        } else {
            margin.trim_end()
        };
        previous = line;
    }
}

/// Whether there is nothing to hide: Envoy's config dump has marks of its own.
fn is_blank(value: &str) -> bool {
    matches!(
        value.trim().trim_matches('"'),
        "" | MARK | "[redacted]" | "W3JlZGFjdGVkXQ=="
    )
}

fn is_among(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|known| known.eq_ignore_ascii_case(key))
}
