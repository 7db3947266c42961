//! Tells YAML from the sentences around it, where no fence or heredoc does.
//!
//! When in doubt a line is YAML: then it gets an error, whereas prose is passed over in silence.

use std::ops::Range;

use super::line::Line;

/// Keys that show, even among prose, that a resource, a part of one or Envoy's config is meant.
const TELLTALES: [&str; 7] = [
    "apiVersion",
    "kind",
    "spec",
    "http",
    "subsets",
    "trafficPolicy",
    "static_resources",
];

/// The stretches of `lines` that are data. With `from_top`, the first line is known to be.
pub(super) fn data(lines: &[Line], mut from_top: bool) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let start = match std::mem::take(&mut from_top) {
            true => 0,
            false => match start(&lines[at..]) {
                Some(start) => at + start,
                None => break,
            },
        };
        at = start + length(&lines[start..]);
        found.push(start..at);
    }
    found
}

/// Whether the text opens with a sentence, and has data further down.
pub(super) fn comes_first(lines: &[Line]) -> bool {
    let first = lines.iter().position(Line::has_content);
    first.is_some_and(|at| is_sentence(&lines[at]) && !is_description(&lines[at..]))
        && start(lines).is_some()
}

/// Whether data of some sort follows, or the output of `kubectl describe`.
pub(super) fn is_known(lines: &[Line]) -> bool {
    (0..lines.len()).any(|at| is_telltale(&lines[at..]))
}

fn start(lines: &[Line]) -> Option<usize> {
    let telltale = (0..lines.len()).find(|&at| is_telltale(&lines[at..]))?;
    if is_description(&lines[telltale..]) {
        return Some(telltale);
    }
    let is_data = |line: &&Line| !line.is_blank() && !is_sentence(line) && !is_output(line);
    let above = lines[..telltale].iter().rev().take_while(is_data).count();
    let opens = |&at: &usize| {
        let text = lines[at].text.trim_start();
        lines[at].key().is_some() || text.starts_with(['{', '[', '-']) || text.starts_with("api")
    };
    Some((telltale - above..telltale).find(opens).unwrap_or(telltale))
}

fn is_telltale(lines: &[Line]) -> bool {
    let text = lines[0].text.trim();
    let is_json = text.starts_with(['{', '[', '"'])
        && ["\"apiVersion\"", "\"@type\"", "\"virtualHosts\""]
            .iter()
            .any(|word| text.contains(word));
    let is_item = ["- match:", "- route:", "- destination:", "- apiVersion:"]
        .iter()
        .any(|item| text.starts_with(item));
    // "kind: of odd" and "http: 503 from it" are sentences.
    let is_key = lines[0].key().is_some_and(|key| TELLTALES.contains(&key))
        && (text.split(" #").next()).is_some_and(|code| code.split_whitespace().count() <= 2);
    is_json || is_item || is_key || is_description(lines)
}

fn is_description(lines: &[Line]) -> bool {
    matches!(lines, [first, second, ..] if first.text.trim_start().starts_with("Name: ")
        && second.text.trim_start().starts_with("Namespace: "))
}

/// How many lines the data at the top of `lines` takes: one at least.
fn length(lines: &[Line]) -> usize {
    let Some(first) = lines.iter().position(Line::has_content) else {
        return lines.len();
    };
    if is_description(&lines[first..]) {
        let next = (first + 1..lines.len()).find(|&at| lines[at].key() == Some("apiVersion"));
        return next.unwrap_or(lines.len());
    }
    let indent = lines[first].indent();
    let mut at = first + 1;
    while at < lines.len() {
        if lines[at].indent() > indent || !interrupts(&lines[at], &lines[at - 1]) {
            at += 1;
            continue;
        }
        // Keys that go on below it show a damaged line, not the end of the data.
        let next = start(&lines[at..]).map_or(lines.len(), |next| at + next);
        let goes_on = lines[at..next].iter().any(|line| is_nested(line, indent))
            || lines.get(next).is_some_and(|line| {
                line.key() == Some("spec") && !lines[at - 1].is_blank()
                    || is_nested(line, indent) && !is_header(line)
            });
        if !goes_on {
            return at;
        }
        at = next.max(at + 1);
    }
    lines.len()
}

fn is_header(line: &Line) -> bool {
    matches!(line.key(), Some("apiVersion" | "kind"))
}

fn is_nested(line: &Line, indent: usize) -> bool {
    let text = line.text.trim_start();
    let item = text.strip_prefix("- ").map(|text| Line { text, ..*line });
    match item {
        Some(item) => line.indent() >= indent && item.key().is_some(),
        None => line.indent() > indent && line.key().is_some(),
    }
}

/// `Word: …` right below data is more likely a misspelt key, unless it is Helm's `NOTES:`.
fn interrupts(line: &Line, above: &Line) -> bool {
    let word = line.text.split_whitespace().next().unwrap_or_default();
    let could_be_key = word.ends_with(':') && word.contains(char::is_lowercase);
    is_output(line) || (is_sentence(line) && (!could_be_key || !above.has_content()))
}

/// What `kubectl apply` answers.
fn is_output(line: &Line) -> bool {
    let mut words = line.text.split_whitespace();
    words
        .next()
        .is_some_and(|name| name.contains('/') && !name.contains(':'))
        && matches!(words.next(), Some("created" | "configured" | "unchanged"))
}

fn is_sentence(line: &Line) -> bool {
    let text = line.text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let name = word.split(':').next().unwrap_or(word);
    let is_field = ["apiVersion", "kind", "metadata", "spec"]
        .iter()
        .any(|field| field.eq_ignore_ascii_case(name));
    match word.chars().next() {
        _ if is_field || rest.starts_with(':') => false,
        Some(first) if first.is_ascii_lowercase() => !rest.is_empty() && !word.contains(':'),
        Some('0'..='9') => word.ends_with(['.', ')']) && !rest.is_empty(),
        Some('<') => !text.starts_with("<<"),
        Some('*') => text.starts_with("**") || word == "*",
        Some(first) => first.is_alphabetic() || first == '@' || text.starts_with("{{<"),
        None => false,
    }
}
