//! Cuts a file into documents, line for line, so that places map back to the text as typed.

mod line;
mod prose;
mod shell;
mod wrappers;

use smol_str::SmolStr;

use line::Line;
pub(crate) use line::is_odd_space;

use crate::LineRange;

/// All that a document's parse depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Content {
    pub text: String,
    pub namespace: Option<SmolStr>,
}

/// Where a document's lines stand in its file.
#[derive(Debug)]
pub(crate) struct Layout {
    pub lines: LineRange,
    pub columns: Vec<Columns>,
}

/// In characters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Columns {
    /// What was stripped from the start of the line.
    pub margin: u32,
    /// What is left of it.
    pub width: u32,
}

/// Files cut so far.
#[derive(Default)]
pub(crate) struct Cut {
    pub documents: Vec<(Content, Layout)>,
    pub set_aside: Vec<LineRange>,
    file: usize,
}

impl Cut {
    pub fn new(files: &[&str]) -> Self {
        let mut cut = Cut::default();
        for (file, text) in files.iter().enumerate() {
            cut.file = file;
            let mut lines = line::split(text);
            if text.len() > crate::limits::FILE_BYTES {
                // Kept whole, so that the parser refuses it.
                cut.add_document(&lines, None);
                continue;
            }
            line::unquote(&mut lines);
            wrappers::unwrap(&mut cut, &mut lines);
        }
        cut
    }

    /// Adds lines that hold only YAML, which `---` divides.
    fn add_stream(&mut self, lines: &mut [Line], namespace: Option<&str>) {
        line::dedent(lines);
        line::unquote(lines);
        line::dedent(lines);
        line::align_with_first(lines);
        let mut start = 0;
        for index in 0..lines.len() {
            if lines[index].is_separator() {
                self.add_document(&lines[start..index], namespace);
                lines[index].strip("---".len());
                start = index + usize::from(!lines[index].has_content());
            }
        }
        self.add_document(&lines[start..], namespace);
    }

    fn add_document(&mut self, lines: &[Line], namespace: Option<&str>) {
        let is_directive =
            |line: &Line| line.text.starts_with("%YAML") || line.text.starts_with("%TAG");
        if !lines
            .iter()
            .any(|line| line.has_content() && !is_directive(line))
        {
            return;
        }
        let mut text = String::new();
        for line in lines {
            text.push_str(line.text);
            text.push('\n');
        }
        // Text that a web page indented with no-break spaces has them in place of other spaces too.
        if lines.iter().any(Line::has_odd_spacing) {
            text = text.replace(is_odd_space, " ");
        }
        let columns = lines.iter().map(|line| Columns {
            margin: line.margin,
            width: line.text.chars().count() as u32,
        });
        let layout = Layout {
            lines: self.range(&lines[0], &lines[lines.len() - 1]),
            columns: columns.collect(),
        };
        self.documents.push((
            Content {
                text,
                namespace: namespace.map(SmolStr::new),
            },
            layout,
        ));
    }

    fn set_aside(&mut self, lines: &[Line]) {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else {
            return;
        };
        let range = self.range(first, last);
        match self.set_aside.last_mut() {
            Some(previous) if previous.file == range.file && previous.last + 1 == range.first => {
                previous.last = range.last;
            }
            _ => self.set_aside.push(range),
        }
    }

    fn range(&self, first: &Line, last: &Line) -> LineRange {
        LineRange {
            file: self.file,
            first: first.number,
            last: last.number,
        }
    }
}
