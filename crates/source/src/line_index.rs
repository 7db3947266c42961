//! Byte offsets to lines and columns, in logarithmic time even on one huge line.

#[derive(Debug)]
pub(crate) struct LineIndex {
    line_starts: Vec<u32>,
    /// The offsets of bytes that don't start a character.
    continuations: Vec<u32>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let mut index = LineIndex {
            line_starts: vec![0],
            continuations: Vec::new(),
        };
        for (offset, byte) in (0..u32::MAX).zip(text.bytes()) {
            match byte {
                b'\n' => index.line_starts.push(offset + 1),
                0x80..=0xBF => index.continuations.push(offset),
                _ => {}
            }
        }
        index
    }

    /// In characters, for a line from 0 that ends in `\n`.
    pub fn width(&self, line: u32) -> Option<u32> {
        let next = self.line_starts.get((line as usize).checked_add(1)?)?;
        Some(self.find(next - 1).1)
    }

    /// The line and the column in characters, both from 0.
    pub fn find(&self, offset: u32) -> (u32, u32) {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let characters_before =
            |offset| offset - self.continuations.partition_point(|&at| at < offset) as u32;
        (
            line as u32,
            characters_before(offset) - characters_before(self.line_starts[line]),
        )
    }
}
