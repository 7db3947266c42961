//! Cuts a file into documents, line for line, so that places map back to the text as typed.

mod line;
mod prose;
mod regular;
mod shell;
mod wrappers;

use std::rc::Rc;

use line::Line;
pub(crate) use line::is_odd_space;
pub(crate) use regular::document_of_length;

use crate::LineRange;
use crate::content::Content;

/// Where a document's lines stand in its file.
#[derive(Debug, PartialEq)]
pub(crate) struct Layout {
    pub lines: LineRange,
    /// Empty if nothing was stripped.
    margins: Vec<u32>,
    /// The byte at which it starts, if its file is a regular stream.
    pub offset: Option<usize>,
}

impl Layout {
    /// How many characters were stripped from the start of the document's line, from 0.
    pub fn margin(&self, line: usize) -> u32 {
        self.margins.get(line).copied().unwrap_or(0)
    }
}

/// Files cut so far.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Cut {
    pub documents: Vec<(Rc<Content>, Layout)>,
    pub set_aside: Vec<LineRange>,
    file: usize,
}

impl Cut {
    /// Of the `earlier` documents, those that still follow one another are shared, not copied.
    pub fn new(files: &[&str], mut earlier: &[Rc<Content>]) -> Self {
        let mut cut = Cut::default();
        for (file, text) in files.iter().enumerate() {
            cut.file = file;
            if text.len() > crate::limits::FILE_BYTES {
                // Kept whole, so that the parser refuses it.
                cut.add_document(&line::split(text), None);
            } else if let Some(documents) = regular::cut(text, file, &mut earlier) {
                cut.documents.extend(documents);
            } else {
                cut.add_paste(text);
            }
        }
        cut
    }

    fn add_paste(&mut self, text: &str) {
        let mut lines = line::split(text);
        line::unquote(&mut lines);
        wrappers::unwrap(self, &mut lines);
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
        let mut margins = Vec::new();
        if lines.iter().any(|line| line.margin > 0) {
            margins.extend(lines.iter().map(|line| line.margin));
        }
        let content = Content::new(text, lines.len() as u32, namespace);
        let lines = self.range(&lines[0], &lines[lines.len() - 1]);
        let layout = Layout {
            lines,
            margins,
            offset: None,
        };
        self.documents.push((Rc::new(content), layout));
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
