//! Syntax errors in a newcomer's words, on the line that needs the fix.

use std::ops::Range;

use super::{Input, error, foreign, mend};
use crate::{Diagnostic, Entry, limits};

pub(super) enum Mistake {
    Tab,
    UnknownAlias,
    OpenQuote,
    AfterQuote,
    Escape,
    OpenBracket(char),
    StrayBracket,
    Comma,
    TightColon,
    BlockHeader,
    NoColon,
    StrayColon,
    Indentation,
    Character(char),
    UnusableKey,
    SecondDocument,
    TooDeep,
    /// In the parser's words.
    Other(String),
}

/// `at` is where the parser gave up, which may be a line after the cause.
pub(super) fn explain(input: Input, mistake: Mistake, at: usize) -> Diagnostic {
    let text = input.text;
    let at = text.floor_char_boundary(at.min(text.trim_end().len()));
    let line = line_at(text, at);
    if let Some(found) = foreign::explain(input, &line, &mistake) {
        return found;
    }
    let is_alias = matches!(mistake, Mistake::UnknownAlias);
    let (range, message) = earlier_cause(text, &line, &mistake).unwrap_or_else(|| {
        (
            at..line.end.max(at),
            wording(mistake, &text[line], &text[at..]),
        )
    });
    let fix = match is_alias {
        true => mend::wildcard(input, at),
        false if message == TIGHT_COLON => mend::colon(input, line_at(text, range.start)),
        false => None,
    };
    error(input.span(range), message).with_fix(fix)
}

/// The line around `at`, without the space at its end.
pub(super) fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    start..start + text[start..].lines().next().unwrap_or("").trim_end().len()
}

/// The lines with content from `line` upwards, trimmed.
pub(super) fn upwards<'a>(
    text: &'a str,
    line: &Range<usize>,
) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    let above = |line: &Range<usize>| Some(line_at(text, line.start.checked_sub(1)?));
    std::iter::successors(Some(line.clone()), above)
        .map(|line| (line.end, text[line].trim_start()))
        .filter(|(_, content)| !content.is_empty() && !content.starts_with('#'))
        .map(|(end, content)| (end - content.len()..end, content))
}

/// An unclosed quote or bracket, or a key without its colon swallows what follows, and fails there.
fn earlier_cause(
    text: &str,
    line: &Range<usize>,
    mistake: &Mistake,
) -> Option<(Range<usize>, String)> {
    match mistake {
        Mistake::OpenQuote | Mistake::AfterQuote => {
            let openers = || {
                let lines = upwards(text, line);
                lines.filter_map(|(range, content)| Some((range, open_quote(content)?)))
            };
            // A quotation may well run over several lines.
            let unclosed = openers().filter(|(range, quote)| !closes(&text[range.end..], *quote));
            let nearest = || openers().find(|_| matches!(mistake, Mistake::OpenQuote));
            let (range, _) = unclosed.last().or_else(nearest)?;
            Some((range, OPEN_QUOTE.to_owned()))
        }
        Mistake::NoColon | Mistake::StrayColon | Mistake::Comma => {
            if let Some((range, open)) = unclosed_bracket(text, line) {
                return Some((range, open_bracket(open)));
            } else if matches!(mistake, Mistake::Comma) {
                return None;
            }
            let (range, content) = upwards(text, line)
                .take(2)
                .find(|(_, content)| lacks_colon(content))?;
            Some((range, no_colon(content)))
        }
        _ => None,
    }
}

/// A bracket on the line above, if the text has fewer closing brackets than opening ones.
fn unclosed_bracket(text: &str, line: &Range<usize>) -> Option<(Range<usize>, char)> {
    let (range, above) = upwards(text, line).nth(1)?;
    let is_open =
        |text: &str, open, close| text.matches(open).count() > text.matches(close).count();
    let mut pairs = [('[', ']'), ('{', '}')].into_iter();
    let (open, _) =
        pairs.find(|&(open, close)| is_open(above, open, close) && is_open(text, open, close))?;
    Some((range, open))
}

fn open_bracket(open: char) -> String {
    format!(
        "`{open}` is missing its `{}`",
        if open == '[' { ']' } else { '}' }
    )
}

/// Whether the next such quote is one that ends a value.
fn closes(text: &str, quote: char) -> bool {
    let mut rest = text.chars();
    while let Some(character) = rest.next() {
        let is_escape = match quote {
            '"' => character == '\\',
            _ => character == quote && rest.as_str().starts_with(quote),
        };
        if is_escape {
            rest.next();
        } else if character == quote {
            let next = rest.find(|it| *it != ' ');
            return next.is_none_or(|it| "\n#,]}".contains(it));
        }
    }
    false
}

/// The quote with which the line's value starts, unless the line closes it.
fn open_quote(line: &str) -> Option<char> {
    let value = line
        .split_once(": ")
        .map_or(line.trim_start_matches("- "), |(_, value)| value)
        .trim_start();
    ['"', '\''].into_iter().find(|&quote| {
        value
            .strip_prefix(quote)
            .is_some_and(|rest| !rest.contains(quote))
    })
}

fn lacks_colon(line: &str) -> bool {
    !line.contains(": ") && !line.ends_with(':')
}

fn no_colon(line: &str) -> String {
    match line.split_once(':') {
        Some(_) => TIGHT_COLON.to_owned(),
        None if line.starts_with('-') && !line.starts_with("- ") => {
            "a list item starts with `- ` (a dash and a space), and a new document with `---`"
                .to_owned()
        }
        None => "expected `key: value` here, but the line has no colon".to_owned(),
    }
}

const TIGHT_COLON: &str = "a colon needs a space after it, as in `key: value`";
const OPEN_QUOTE: &str = "the quote on this line is never closed";

fn wording(mistake: Mistake, line: &str, rest: &str) -> String {
    let indentation = &line[..line.len() - line.trim_start().len()];
    let fixed = match mistake {
        Mistake::TooDeep => {
            return format!(
                "values nest more than {} levels deep, which is the limit",
                limits::DEPTH
            );
        }
        _ if indentation.contains('\t') => {
            "this line is indented with a tab, but YAML allows only spaces"
        }
        Mistake::Tab => "YAML does not allow a tab here: use spaces",
        Mistake::UnknownAlias => {
            let word = rest
                .split([' ', '\n', '\r', ',', ']', '}'])
                .next()
                .unwrap_or(rest);
            return format!(
                "`{word}` reads as an alias, but no anchor has that name: put it in quotes, \"{word}\""
            );
        }
        Mistake::OpenQuote => OPEN_QUOTE,
        Mistake::AfterQuote => {
            "text follows the closing quote: put the whole value in one pair of quotes"
        }
        Mistake::Escape => {
            "a backslash starts an escape inside double quotes: use single quotes, or write `\\\\`"
        }
        Mistake::OpenBracket(open) => return open_bracket(open),
        Mistake::StrayBracket => {
            "this bracket closes nothing: remove it, or add the one that opens it"
        }
        Mistake::TightColon => TIGHT_COLON,
        Mistake::BlockHeader => {
            "`|` and `>` start text on the lines below: put a value that begins with one in quotes"
        }
        Mistake::Comma => "a comma or a closing bracket is missing before this",
        Mistake::NoColon => return no_colon(line.trim()),
        Mistake::StrayColon
            if line.matches(": ").count() + usize::from(line.ends_with(':')) > 1 =>
        {
            "a second `:` on this line: start a new line for the next key, or put the value in quotes"
        }
        Mistake::StrayColon => {
            "this line is indented further than the one above, which already has a value"
        }
        Mistake::Indentation => {
            "this line's indentation fits nothing above it: line it up with the keys or items it belongs to"
        }
        Mistake::Character(character) if character.is_ascii_graphic() => {
            return format!("a value cannot start with `{character}`: put it in quotes");
        }
        Mistake::Character(character) => {
            return format!(
                "YAML does not allow the character U+{:04X}",
                character as u32
            );
        }
        Mistake::UnusableKey => "a key must be text, not empty, a list or a mapping",
        Mistake::SecondDocument => {
            "a `...` or `---` above has ended the document, so this cannot be part of it"
        }
        Mistake::Other(reason) => return format!("this is not valid YAML: {reason}"),
    };
    fixed.to_owned()
}

pub(super) fn repeated(
    input: Input,
    entries: &[Entry],
    repeat: &Entry,
    is_root: bool,
) -> Diagnostic {
    let count = |key: &str| entries.iter().filter(|entry| entry.key == key).count();
    let is_header = matches!(repeat.key.as_str(), "apiVersion" | "kind");
    let (advice, fix) = if is_root && (is_header || count(&entries[0].key) > 1) {
        (
            "if a second document starts here, put a line with `---` before it",
            mend::separators(input, entries),
        )
    } else {
        (
            "keep one, or start a new list item with `- `",
            mend::twin(input, entries, repeat),
        )
    };
    let message = format!("the key `{}` appears twice: {advice}", repeat.key);
    error(repeat.key_span, message).with_fix(fix)
}
