//! The line of YAML under a problem, with the place marked.

use unicode_width::UnicodeWidthStr;
use xdslab::{File, Problem};

use crate::printer::escaped;

/// How many characters are shown before the place, and from it on. Minified JSON is one long line.
const BEFORE: usize = 40;
const AFTER: usize = 80;

/// The lines of some files, cut once.
pub struct Excerpts<'a>(Vec<(&'a File, Vec<&'a str>)>);

impl<'a> Excerpts<'a> {
    pub fn of(files: &'a [File]) -> Self {
        Excerpts(
            files
                .iter()
                .map(|file| (file, file.text.lines().collect()))
                .collect(),
        )
    }

    /// The line and the marks below it, safe for a terminal.
    pub fn under(&self, problem: &Problem) -> Option<[String; 2]> {
        let (file, lines) = self
            .0
            .iter()
            .find(|(file, _)| Some(&file.name) == problem.file.as_ref())?;
        // CI logs are widely read, and text that did not parse may be a Secret's.
        let may_be_secret = match &problem.resource {
            Some(resource) => resource.starts_with("Secret "),
            None => file.text.contains("Secret") || file.text.contains("private_key"),
        };
        let line = lines
            .get((problem.line as usize).checked_sub(1)?)
            .filter(|_| !may_be_secret)?;
        let start = (problem.column as usize).saturating_sub(1);
        let length = match problem.end_line == problem.line {
            true => (problem.end_column.saturating_sub(problem.column) as usize).min(AFTER),
            false => AFTER,
        };
        let part = |from: usize, count: usize| {
            escaped(&line.chars().skip(from).take(count).collect::<String>())
        };
        let before = part(start.saturating_sub(BEFORE), start.min(BEFORE));
        let (marked, after) = (part(start, length), part(start + length, AFTER - length));
        let (gap, marks) = (
            " ".repeat(before.width()),
            "^".repeat(marked.width().max(1)),
        );
        Some([
            format!("{:>5} | {before}{marked}{after}", problem.line),
            format!("{:>5} | {gap}{marks}", ""),
        ])
    }
}
