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
        .map(|(text, number)| Line {
            text: text.trim_start_matches('\u{FEFF}'),
            number,
            margin: 0,
        })
        .collect()
}

impl<'a> Line<'a> {
    pub fn strip(&mut self, characters: usize) {
        let mut rest = self.text.chars();
        self.margin += rest.by_ref().take(characters).count() as u32;
        self.text = rest.as_str();
    }

    pub fn indentation(&self) -> &'a str {
        &self.text[..self.text.len() - self.text.trim_start().len()]
    }

    pub fn indent(&self) -> usize {
        self.indentation().chars().count()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    /// Whether this is more than space and a comment.
    pub fn has_content(&self) -> bool {
        !self.is_blank() && !self.text.trim_start().starts_with('#')
    }

    pub fn is_separator(&self) -> bool {
        self.text
            .strip_prefix("---")
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
    }

    /// The key, if the line reads like `name:` or `name: value`. Sentences start in upper case.
    pub fn key(&self) -> Option<&'a str> {
        let (key, rest) = self.text.trim_start().split_once(':')?;
        let is_word = key.starts_with(|c: char| c.is_ascii_lowercase())
            && key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        (is_word && (rest.is_empty() || rest.starts_with(char::is_whitespace))).then_some(key)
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

/// Strips Markdown's `>` if every line has it.
pub(super) fn unquote(lines: &mut [Line]) {
    if lines
        .iter()
        .all(|line| line.is_blank() || line.text.starts_with('>'))
    {
        for line in lines {
            line.strip(if line.text.starts_with("> ") { 2 } else { 1 });
        }
    }
}

/// Strips the indentation that all lines share.
pub(super) fn dedent(lines: &mut [Line]) {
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
