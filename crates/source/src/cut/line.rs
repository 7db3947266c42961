//! Lines that remember what was stripped from their start.

#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    /// From 1.
    pub number: u32,
    /// How many characters were stripped.
    pub margin: u32,
}

/// A byte order mark may start any line, since files get concatenated. It takes no column.
pub(super) fn split(text: &str) -> Vec<Line<'_>> {
    let numbered = text.lines().zip(1..u32::MAX);
    numbered
        .map(|(text, number)| {
            if let [0..0x80, .., 0x20..0x80] = text.as_bytes() {
                return Line {
                    text,
                    number,
                    margin: 0,
                };
            }
            let text = text.trim_start_matches('\u{FEFF}');
            let text = text.trim_end_matches(['\r', ZERO_WIDTH_SPACE]);
            Line {
                text: text.trim_start_matches(ZERO_WIDTH_SPACE),
                number,
                margin: text.chars().take_while(|c| *c == ZERO_WIDTH_SPACE).count() as u32,
            }
        })
        .collect()
}

/// Web pages put one on lines that would be empty.
pub(super) const ZERO_WIDTH_SPACE: char = '\u{200B}';

/// A no-break space or one of its kin, which YAML takes for a letter.
pub(crate) fn is_odd_space(character: char) -> bool {
    character.is_whitespace() && !character.is_ascii()
}

impl<'a> Line<'a> {
    pub fn strip(&mut self, characters: usize) {
        let mut rest = self.text.chars();
        self.margin += rest.by_ref().take(characters).count() as u32;
        self.text = rest.as_str();
    }

    /// As `trim_start`, which takes several times as long, and every line is asked again and again.
    pub fn unindented(&self) -> &'a str {
        let (bytes, mut at) = (self.text.as_bytes(), 0);
        while at < bytes.len() && bytes[at] == b' ' {
            at += 1;
        }
        match bytes.get(at) {
            Some(b'!'..=b'~') => &self.text[at..],
            _ => self.text.trim_start(),
        }
    }

    pub fn trimmed(&self) -> &'a str {
        match self.text.as_bytes() {
            [.., b'!'..=b'~'] => self.unindented(),
            _ => self.text.trim(),
        }
    }

    pub fn indentation(&self) -> &'a str {
        &self.text[..self.text.len() - self.unindented().len()]
    }

    pub fn indent(&self) -> usize {
        match self.indentation() {
            plain if plain.is_ascii() => plain.len(),
            odd => odd.chars().count(),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.unindented().is_empty()
    }

    /// Whether this is more than space and a comment.
    pub fn has_content(&self) -> bool {
        !matches!(self.unindented().as_bytes(), [] | [b'#', ..])
    }

    /// Whether an odd space stands where YAML's syntax wants a plain one.
    pub fn has_odd_spacing(&self) -> bool {
        let after_mark = |mark| {
            let after = self.text.split_once(mark).map_or("", |(_, after)| after);
            after.trim_start_matches(' ').starts_with(is_odd_space)
        };
        !self.text.is_ascii()
            && (self.indentation().contains(is_odd_space)
                || self.text.ends_with(is_odd_space)
                || after_mark(':')
                || (self.unindented().starts_with('-') && after_mark('-')))
    }

    pub fn is_separator(&self) -> bool {
        self.text
            .strip_prefix("---")
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
    }

    /// The key, if the line reads like `name:` or `name: value`. Sentences start in upper case.
    pub fn key(&self) -> Option<&'a str> {
        let (text, mut end) = (self.unindented(), 0);
        let bytes = text.as_bytes();
        while end < bytes.len() && (bytes[end].is_ascii_alphanumeric() || bytes[end] == b'_') {
            end += 1;
        }
        let is_key = match bytes[end..] {
            [b':'] | [b':', b' ', ..] => true,
            [b':', ..] => text[end + 1..].starts_with(char::is_whitespace),
            _ => false,
        };
        (is_key && bytes[0].is_ascii_lowercase()).then(|| &text[..end])
    }

    /// Whether the deeper lines that follow are one string, as after `script: |`.
    pub fn opens_block_scalar(&self) -> bool {
        let code = self
            .text
            .split_once(" #")
            .map_or(self.text, |(code, _)| code)
            .trim_end();
        let header = code.trim_end_matches(|c: char| c == '+' || c == '-' || c.is_ascii_digit());
        header
            .strip_suffix(['|', '>'])
            .is_some_and(|before| before.trim_end().ends_with([':', '-']))
    }
}

/// Strips the `>` of Markdown and mail from each run of lines that has it, however often quoted.
pub(super) fn unquote(lines: &mut [Line]) {
    const DEEPEST: usize = 8;
    let is_quoted = |line: &Line| line.text.starts_with('>');
    for _ in 0..DEEPEST {
        if !lines.iter().any(is_quoted) {
            return;
        }
        let runs = lines.chunk_by_mut(|a, b| is_quoted(a) == is_quoted(b));
        for run in runs.filter(|run| is_quoted(&run[0])) {
            let is_spaced = |line: &Line| line.text[1..].chars().next().is_none_or(|c| c == ' ');
            let width = 1 + usize::from(run.iter().all(is_spaced));
            run.iter_mut().for_each(|line| line.strip(width));
        }
    }
}

/// A selection that starts at the first letter leaves the first line without its indentation.
pub(super) fn align_with_first(lines: &mut [Line]) {
    let is_header = |line: &Line| matches!(line.key(), Some("apiVersion" | "kind"));
    if let [first, rest @ ..] = lines
        && is_header(first)
        && first.indent() == 0
        && rest.first().is_some_and(is_header)
    {
        dedent(rest);
    }
}

/// Strips the indentation that all lines share.
pub(super) fn dedent(lines: &mut [Line]) {
    if lines
        .iter()
        .any(|line| line.has_content() && line.indent() == 0)
    {
        return;
    }
    let shared = lines
        .iter()
        .filter(|line| line.has_content())
        .map(Line::indent)
        .min()
        .unwrap_or(0);
    if shared > 0 {
        lines
            .iter_mut()
            .for_each(|line| line.strip(shared.min(line.indent())));
    }
}
