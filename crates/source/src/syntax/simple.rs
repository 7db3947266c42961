//! The fast path for the YAML that manifests are mostly written in: blocks, values and brackets
//! that end on their line, and `|`. It reports no errors, and builds the full parser's tree.

use smol_str::SmolStr;

use super::{Input, repeated_key, scalar};
use crate::{Entry, Node, Value, limits, same};

/// YAML allows a key on one line 1,024 characters.
const LONGEST_KEY: usize = 1000;

/// `None` unless the text is a flawless mapping of that kind.
pub(super) fn parse(input: Input) -> Option<Node> {
    let mut reader = Reader {
        input,
        bytes: input.text.as_bytes(),
        at: 0,
        indent: None,
        entries: Vec::with_capacity(32),
        items: Vec::new(),
    };
    if !is_printable(input.text) || !input.text.ends_with('\n') {
        return None;
    }
    reader.seek_content();
    let indent = reader.indent?;
    let key = reader.scalar(false)?;
    let root = reader.map(key, indent, 1)?;
    reader.indent.is_none().then_some(root)
}

fn is_printable(text: &str) -> bool {
    let is_odd = |it: char| {
        it.is_control()
            || it.is_whitespace()
            || it == '\u{FEFF}'
            || matches!(it, '\u{FFFE}' | '\u{FFFF}')
    };
    let mut rest = text[plain_start(text.as_bytes())..].chars();
    rest.all(|it| matches!(it, ' ' | '\n') || !is_odd(it))
}

/// The length of a start that is all printable ASCII and line breaks, found eight bytes at a time.
fn plain_start(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::from_ne_bytes([1; 8]);
    // Sets the top bit of each ASCII byte that is `least` or more.
    let at_least = |word: u64, least: u64| word.wrapping_add((0x80 - least) * EACH);
    let mut length = 0;
    for chunk in bytes.as_chunks().0 {
        let word = u64::from_ne_bytes(*chunk);
        let controls = !at_least(word, 0x20) & at_least(word ^ (u64::from(b'\n') * EACH), 1);
        if (word | controls | at_least(word, 0x7F)) & (0x80 * EACH) != 0 {
            break;
        }
        length += 8;
    }
    length
}

struct Reader<'a> {
    input: Input<'a>,
    /// They end in `\n`, at which every scan stops.
    bytes: &'a [u8],
    at: usize,
    /// Of the line whose content is next. `None` at the end.
    indent: Option<usize>,
    /// The members of all open collections, so that each is allocated once.
    entries: Vec<Entry>,
    items: Vec<Node>,
}

impl Reader<'_> {
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        if at < self.bytes.len() {
            self.bytes[at]
        } else {
            b'\n'
        }
    }

    fn skip_spaces(&mut self) -> u8 {
        let mut at = self.at;
        while self.byte(at) == b' ' {
            at += 1;
        }
        self.at = at;
        self.byte(at)
    }

    fn line_end(&self, mut at: usize) -> usize {
        while self.byte(at) != b'\n' {
            at += 1;
        }
        at
    }

    /// From the start of a line to the next content.
    fn seek_content(&mut self) {
        while self.at < self.bytes.len() {
            let start = self.at;
            if !matches!(self.skip_spaces(), b'\n' | b'#') {
                self.indent = Some(self.at - start);
                return;
            }
            self.at = self.line_end(self.at) + 1;
        }
        self.indent = None;
    }

    /// Moves on to the next content, if no more than a comment is left of this line.
    fn end_line(&mut self) -> Option<()> {
        match self.skip_spaces() {
            b'\n' => self.at += 1,
            b'#' if self.byte(self.at - 1) == b' ' => self.at = self.line_end(self.at) + 1,
            _ => return None,
        }
        self.seek_content();
        Some(())
    }

    /// Whether `mark` is next, with space after it.
    fn is_at(&self, mark: u8) -> bool {
        self.byte(self.at) == mark && matches!(self.byte(self.at + 1), b' ' | b'\n')
    }

    fn node(&self, start: usize, end: usize, value: Value) -> Node {
        let span = self.input.span(start..end);
        Node { span, value }
    }

    /// What starts in the column `indent`, on a line of its own or after a dash.
    fn block(&mut self, indent: usize, depth: usize) -> Option<Node> {
        if depth >= limits::DEPTH {
            return None;
        } else if self.is_at(b'-') {
            return self.list(indent, depth + 1);
        }
        let first = self.inline(false, depth)?;
        match self.is_at(b':') {
            true => self.map(first, indent, depth + 1),
            false => self.end_line().map(|()| first),
        }
    }

    fn list(&mut self, indent: usize, depth: usize) -> Option<Node> {
        let (start, base) = (self.at, self.items.len());
        loop {
            let dash = self.at;
            self.at += 1;
            self.skip_spaces();
            let item = self.block(indent + self.at - dash, depth)?;
            let end = item.span.end as usize;
            self.items.push(item);
            if self.indent != Some(indent) || !self.is_at(b'-') {
                let items = Value::List(self.items.drain(base..).collect());
                return (self.indent <= Some(indent)).then(|| self.node(start, end, items));
            }
        }
    }

    fn map(&mut self, mut key: Node, indent: usize, depth: usize) -> Option<Node> {
        let (start, base) = (key.span.start as usize, self.entries.len());
        loop {
            let key_end = self.colon()?;
            let value = match self.skip_spaces() {
                b'\n' | b'#' => {
                    self.end_line()?;
                    match self.indent {
                        Some(own) if own > indent || own == indent && self.is_at(b'-') => {
                            self.block(own, depth)?
                        }
                        _ => self.node(key_end, key_end, Value::Null),
                    }
                }
                b'|' => self.literal(indent)?,
                _ => {
                    let value = self.inline(false, depth)?;
                    self.end_line().map(|()| value)?
                }
            };
            let end = value.span.end as usize;
            self.add_entry(key, value)?;
            if self.indent != Some(indent) {
                let entries = self.close_map(base)?;
                return (self.indent < Some(indent)).then(|| self.node(start, end, entries));
            }
            key = self.scalar(false)?;
        }
    }

    /// Passes the colon after a key, and returns where it was.
    fn colon(&mut self) -> Option<usize> {
        self.is_at(b':').then_some(())?;
        self.at += 1;
        Some(self.at - 1)
    }

    fn add_entry(&mut self, Node { span, value: key }: Node, value: Node) -> Option<()> {
        match key {
            Value::Text(key)
                if !same(&key, "<<") && ((span.end - span.start) as usize) < LONGEST_KEY =>
            {
                self.entries.push(Entry {
                    key,
                    key_span: span,
                    value,
                });
                Some(())
            }
            _ => None,
        }
    }

    fn close_map(&mut self, base: usize) -> Option<Value> {
        let is_sound = repeated_key(&self.entries[base..]).is_none();
        is_sound.then(|| Value::Map(self.entries.drain(base..).collect()))
    }

    /// The lines under a `|` or `|-`, whose key is in the column `outer`.
    fn literal(&mut self, outer: usize) -> Option<Node> {
        let keeps_break = self.byte(self.at + 1) != b'-';
        self.at += if keeps_break { 1 } else { 2 };
        (self.byte(self.at) == b'\n').then_some(())?;
        let mut line = self.at + 1;
        self.at = line;
        self.skip_spaces();
        let (start, indent) = (self.at, self.at - line);
        if indent <= outer || self.byte(start) == b'\n' {
            return None;
        }
        let (mut text, mut end) = (String::new(), start);
        while line < self.bytes.len() {
            self.at = line;
            match (self.skip_spaces(), self.at - line) {
                (b'\n', 0) => {}
                (b'\n', _) => return None,
                (_, own) if own < indent => break,
                _ => {
                    self.at = self.line_end(self.at);
                    let own = &self.input.text[line + indent..self.at];
                    end = line + indent + own.trim_ascii_end().len();
                    text.push_str(own);
                }
            }
            text.push('\n');
            line = self.at + 1;
        }
        let length = text.trim_end_matches('\n').len() + usize::from(keeps_break);
        self.at = line;
        self.seek_content();
        Some(self.node(start, end, Value::Text(text[..length].into())))
    }

    /// A scalar, or a collection in brackets.
    fn inline(&mut self, in_brackets: bool, depth: usize) -> Option<Node> {
        let start = self.at;
        let close = match self.byte(start) {
            b'[' | b'{' if depth >= limits::DEPTH => return None,
            b'[' => b']',
            b'{' => b'}',
            _ => return self.scalar(in_brackets),
        };
        let (entries, items) = (self.entries.len(), self.items.len());
        self.at += 1;
        let mut goes_on = self.skip_spaces() != close;
        while goes_on {
            let first = self.inline(true, depth + 1)?;
            if close == b']' {
                self.items.push(first);
            } else {
                self.colon()?;
                self.skip_spaces();
                let value = self.inline(true, depth + 1)?;
                self.add_entry(first, value)?;
            }
            goes_on = self.skip_spaces() != close;
            if goes_on {
                (self.byte(self.at) == b',').then(|| self.at += 1)?;
                self.skip_spaces();
            }
        }
        self.at += 1;
        let value = match close {
            b']' => Value::List(self.items.drain(items..).collect()),
            _ => self.close_map(entries)?,
        };
        Some(self.node(start, self.at, value))
    }

    fn scalar(&mut self, in_brackets: bool) -> Option<Node> {
        let start = self.at;
        let value = match (self.byte(start), self.byte(start + 1), self.byte(start + 2)) {
            (quote @ (b'"' | b'\''), ..) => Value::Text(self.quoted(quote)?),
            (b'-', b'-', b'-') | (b'.', b'.', b'.') => return None,
            (b'-', next, _) if next == b'-' || next.is_ascii_alphanumeric() => {
                self.plain(in_brackets)
            }
            (first, ..) if first.is_ascii_alphanumeric() => self.plain(in_brackets),
            (b'/' | b'.' | b'_' | b'^' | b'$' | b'(' | 0x80.., ..) => self.plain(in_brackets),
            _ => return None,
        };
        Some(self.node(start, self.at, value))
    }

    fn plain(&mut self, in_brackets: bool) -> Value {
        let (start, mut at) = (self.at, self.at);
        loop {
            match self.byte(at) {
                b'a'..=b'z' => {}
                b'\n' => break,
                b':' if matches!(self.byte(at + 1), b' ' | b'\n') => break,
                b'#' if self.byte(at - 1) == b' ' => break,
                b',' | b'[' | b']' | b'{' | b'}' | b'?' if in_brackets => break,
                // The caller declines these, whose meaning turns on what follows.
                b':' | b'-' if in_brackets && !is_ordinary(self.byte(at + 1)) => break,
                _ => {}
            }
            at += 1;
        }
        while self.byte(at - 1) == b' ' && at > start {
            at -= 1;
        }
        self.at = at;
        scalar::resolve(&self.input.text[start..at])
    }

    /// Only without escapes.
    fn quoted(&mut self, quote: u8) -> Option<SmolStr> {
        let (start, mut at) = (self.at + 1, self.at + 1);
        while self.byte(at) != quote {
            if self.byte(at) == b'\n' || quote == b'"' && self.byte(at) == b'\\' {
                return None;
            }
            at += 1;
        }
        self.at = at + 1;
        Some(self.input.text[start..at].into())
    }
}

fn is_ordinary(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'-')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DocumentId;
    use crate::mutants::mutants;

    #[test]
    fn a_character_is_printable_or_not_wherever_it_stands() {
        for character in ('\0'..='\u{100}').chain(['\u{2028}', '\u{FEFF}', '😀']) {
            let alone = is_printable(&character.to_string());
            for place in 0..17 {
                let text = format!("{}{character}{}", "~".repeat(place), " \n".repeat(8));
                assert_eq!(is_printable(&text), alone, "{text:?}");
            }
        }
    }

    #[test]
    fn what_it_takes_it_reads_as_the_full_parser_does() {
        let mut taken = 0;
        for stream in mutants(20_000) {
            for text in stream.split("---\n") {
                let input = Input {
                    text,
                    document: DocumentId(1),
                };
                if let Some(root) = parse(input) {
                    assert_eq!(Ok(root), super::super::yaml::parse(input), "{text:?}");
                    taken += 1;
                }
            }
        }
        assert!(taken > 20_000, "{taken}");
    }
}
