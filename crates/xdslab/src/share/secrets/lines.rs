//! From lines and columns to bytes.

use std::ops::Range;

use source::{LineRange, Position};

pub(super) struct Lines<'a> {
    pub text: &'a str,
    lines: Vec<Line>,
}

struct Line {
    /// Without the line break.
    bytes: Range<usize>,
    is_ascii: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines = split(text, 0..text.len()).map(|bytes| {
            // A byte order mark may start any line, and takes no column.
            let line = text[bytes.clone()].trim_start_matches('\u{feff}');
            Line {
                bytes: bytes.end - line.len()..bytes.end,
                is_ascii: line.is_ascii(),
            }
        });
        Lines {
            text,
            lines: lines.collect(),
        }
    }

    pub fn offset(&self, Position { line, column }: Position) -> usize {
        let Some(Line { bytes, is_ascii }) = self.lines.get(line.saturating_sub(1) as usize) else {
            return self.text.len();
        };
        let column = column.saturating_sub(1) as usize;
        let within = match is_ascii {
            true => Some(column),
            false => self.text[bytes.clone()]
                .char_indices()
                .nth(column)
                .map(|(at, _)| at),
        };
        within.map_or(bytes.end, |at| bytes.start + at.min(bytes.len()))
    }

    pub fn whole(&self, lines: LineRange) -> Range<usize> {
        let at = |line, column| self.offset(Position { line, column });
        at(lines.first, 1)..at(lines.last, u32::MAX)
    }

    /// Counted from 1.
    pub fn number(&self, offset: usize) -> usize {
        self.lines
            .partition_point(|line| line.bytes.start <= offset)
    }

    /// Each run of comment lines.
    pub fn comments(&self) -> impl Iterator<Item = Range<usize>> {
        let is_comment = |line: &Line| {
            self.text[line.bytes.clone()]
                .trim_start_matches([' ', '\t', '>'])
                .starts_with('#')
        };
        let runs = self
            .lines
            .chunk_by(move |a, b| is_comment(a) && is_comment(b));
        runs.filter_map(move |run| {
            let first = run.first().filter(|line| is_comment(line))?;
            Some(first.bytes.start..run.last()?.bytes.end)
        })
    }
}

/// The lines of a region, without their breaks.
pub(super) fn split(text: &str, region: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = region.start;
    text[region].split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        start..start + line.lines().next().map_or(0, str::len)
    })
}
