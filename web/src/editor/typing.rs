//! What the editor says of an edit: only what changed, since a long text is slow to hand over.

use xdslab::page::replace_range;

pub struct Typing {
    /// What is replaced, in UTF-16 units. It may reach past the end.
    pub from: usize,
    pub to: usize,
    pub insert: String,
    /// The cursor's, afterwards.
    pub line: u32,
}

impl Typing {
    pub fn apply(&self, text: &mut String) {
        let start = bytes_of(text, self.from);
        let end = start + bytes_of(&text[start..], self.to.saturating_sub(self.from));
        replace_range(text, start..end, &self.insert);
    }
}

/// How many bytes the text's first `units` take.
fn bytes_of(text: &str, mut units: usize) -> usize {
    const BLOCK: usize = 1024;
    let mut at = 0;
    while units > 0 && at < text.len() {
        let end = text.ceil_char_boundary(at + units.min(BLOCK));
        let block = &text[at..end];
        let taken = if block.is_ascii() {
            block.len()
        } else {
            block.encode_utf16().count()
        };
        (at, units) = (end, units.saturating_sub(taken));
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_count_as_javascript_does() {
        let text = format!("a한😀{}é😀b", "x".repeat(1500));
        for (at, _) in text.char_indices() {
            assert_eq!(bytes_of(&text, text[..at].encode_utf16().count()), at);
        }
        assert_eq!(bytes_of(&text, usize::MAX), text.len());
    }
}
