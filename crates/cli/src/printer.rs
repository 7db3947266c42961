//! Output that is safe for a terminal, and that survives a closed pipe.

use std::io::{self, ErrorKind, IsTerminal, Write};

use xdslab::Level;

/// Keeps the first error for the end, so that `| head` does not change the exit status.
#[derive(Default)]
pub struct Printer {
    error: Option<io::Error>,
}

impl Printer {
    /// One line, which may hold any text from the input.
    pub fn line(&mut self, text: &str) {
        self.write(&escaped(text));
    }

    /// Like [`Printer::line`], and on a terminal in the colour of its level, unless `NO_COLOR` is set.
    pub fn line_at(&mut self, level: Level, text: &str) {
        let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let colour = match level {
            Level::Error => Some(31),
            Level::Warning => Some(33),
            _ => None,
        };
        match colour.filter(|_| is_wanted && io::stdout().is_terminal()) {
            Some(colour) => self.write(&format!("\x1b[{colour}m{}\x1b[0m", escaped(text))),
            None => self.line(text),
        }
    }

    /// JSON, or YAML or XML whose writer has spelt out or double-quoted all that is unsafe.
    /// JSON itself lets DEL, the C1 controls and changes of direction through.
    pub fn document(&mut self, text: &str) {
        self.piece(text.strip_suffix('\n').unwrap_or(text));
        self.put("\n");
    }

    /// Part of a [`document`](Self::document).
    pub fn piece(&mut self, text: &str) {
        let is_plain = |all, byte: u8| all & ((b' '..=b'~').contains(&byte) | (byte == b'\n'));
        if text.bytes().fold(true, is_plain) {
            return self.put(text);
        }
        let mut safe = String::with_capacity(text.len());
        for c in text.chars() {
            match c != '\n' && is_unsafe(c) {
                true => safe += &format!("\\u{:04x}", u32::from(c)),
                false => safe.push(c),
            }
        }
        self.put(&safe);
    }

    fn write(&mut self, line: &str) {
        self.put(&[line, "\n"].concat());
    }

    fn put(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = io::stdout().lock().write_all(text.as_bytes()).err();
        }
    }

    pub fn json(&mut self, value: &serde_json::Value) {
        self.document(&format!("{value:#}"));
    }

    /// Aligns the cells of each column.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        self.spaced_table(rows, 3);
    }

    pub fn spaced_table(&mut self, rows: &[Vec<String>], gap: usize) {
        let rows = rows.iter().map(|row| row.iter().map(|cell| escaped(cell)));
        let rows: Vec<Vec<_>> = rows.map(Iterator::collect).collect();
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = |column: usize| {
            let cells = rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..columns).map(width).collect();
        for row in &rows {
            let pad = |(cell, width): (&String, &usize)| {
                cell.clone() + &" ".repeat(width - cell.chars().count() + gap)
            };
            let line: String = row.iter().zip(&widths).map(pad).collect();
            self.write(line.trim_end());
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.error {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
            _ => Ok(()),
        }
    }
}

/// One line on standard error.
pub fn note(text: &str) {
    // If this fails, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", escaped(text));
}

/// Whether it would move the cursor, recolour the screen or reorder the text.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match is_unsafe(c) {
            true => safe.extend(c.escape_default()),
            false => safe.push(c),
        }
    }
    safe
}
