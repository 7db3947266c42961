//! Carries a change of a document's own text back to its file, with its margins and line ends.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Fix;
use crate::Sources;

/// A change of whole lines in one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextEdit {
    /// Index into the list of files.
    pub file: usize,
    /// The new lines, counted from 1.
    pub first_line: u32,
    pub last_line: u32,
    start: usize,
    old: String,
    new: String,
    file_length: usize,
}

impl TextEdit {
    /// `None` if the text is no longer the one that the edit was made for.
    pub fn apply(&self, text: &str) -> Option<String> {
        let (before, rest) = text.split_at_checked(self.start)?;
        let after = rest.strip_prefix(&self.old)?;
        (text.len() == self.file_length).then(|| [before, &self.new, after].concat())
    }
}

impl Sources {
    /// What the fix does to `files`, which are as last given. `None` if it is for an earlier
    /// version of a document or another file, or if it would break the document.
    pub fn edit(&self, fix: &Fix, files: &[&str]) -> Option<TextEdit> {
        let (document, layout) = self.present(fix.edits.first()?.document())?;
        let (file, skipped) = (
            *files.get(layout.lines.file)?,
            layout.lines.first as usize - 1,
        );
        let fixed = fix.rewrite(document)?;
        let old: Vec<_> = document.content.text.lines().collect();
        let new: Vec<_> = fixed.lines().collect();
        let mut rest = file.split_inclusive('\n');
        let start: usize = rest.by_ref().take(skipped).map(str::len).sum();
        let typed: Vec<_> = rest.take(old.len()).collect();

        let margin = |index: usize| {
            let line = typed.get(index)?.trim_start_matches('\u{FEFF}');
            let width = layout.margin(index) as usize;
            Some(line.chars().take(width).collect::<String>())
        };
        let has_content = |line: &&str| line.trim().chars().next().is_some_and(|c| c != '#');
        // What follows a line's own text, such as a closing fence.
        let tail = |index: usize| {
            let width = document.content.index().width(index as u32)?;
            let line = typed.get(index)?.trim_start_matches('\u{FEFF}');
            let line = line.trim_end_matches(['\r', '\n']).chars();
            Some(
                line.skip((layout.margin(index) + width) as usize)
                    .collect::<String>(),
            )
        };
        // Only the first line can share its margin with a `---` or a fence.
        let (top, usual) = (margin(0)?, margin(old.iter().rposition(has_content)?)?);
        let usual = usual.trim_end_matches('-');
        let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        // Lines that are added at the end go before a fence that is glued to the last.
        let ends_glued = !tail(old.len() - 1)?.is_empty();
        let same = same.min(
            old.len()
                .min(new.len())
                .saturating_sub(usize::from(ends_glued)),
        );
        let ends = old[same..].iter().rev().zip(new[same..].iter().rev());
        let same_after = ends.take_while(|(a, b)| a == b).count();
        // Likewise, lines that are added at the top go after one that is glued to the first.
        let starts_glued = same == 0 && top.trim() != usual.trim();
        let same_after = same_after.min(old.len() - usize::from(starts_glued));
        let (removed, added) = (same..old.len() - same_after, same..new.len() - same_after);
        let was = typed.get(removed.clone())?;
        let keeps_text = |index: usize| {
            (index > 0 || top.trim() == usual.trim()) && tail(index).is_some_and(|it| it.is_empty())
        };
        let kept = removed.filter(|index| keeps_text(*index));
        let as_typed: HashMap<_, _> = kept.map(|index| (&old[index], &typed[index])).collect();

        let line_break = if file
            .lines()
            .next()
            .is_some_and(|first| file[first.len()..].starts_with('\r'))
        {
            "\r\n"
        } else {
            "\n"
        };
        let mut lines = Vec::new();
        for (index, line) in new.iter().enumerate().take(added.end).skip(same) {
            lines.push(match as_typed.get(line) {
                Some(typed) => typed.trim_end_matches(['\r', '\n']).to_owned(),
                None if line.is_empty() => usual.trim_end().to_owned(),
                None if index == 0 && top.trim() != usual.trim() => format!("{top}{line}"),
                None => format!("{usual}{line}"),
            });
        }
        if let Some(last) = lines.last_mut().filter(|_| same_after == 0) {
            *last += &tail(old.len() - 1)?;
        }
        let start = start + typed.get(..same)?.concat().len();
        let (was, mut text) = (was.concat(), lines.join(line_break));
        // The file's last line may have no line break.
        match (
            was.is_empty(),
            file.get(..start + was.len())?.ends_with('\n'),
        ) {
            _ if lines.is_empty() => {}
            (_, true) => text += line_break,
            (true, false) if start > 0 => text.insert_str(0, line_break),
            (true, false) => text += line_break,
            (false, false) => {}
        }
        (was != text).then(|| TextEdit {
            file: layout.lines.file,
            first_line: (skipped + same + 1) as u32,
            last_line: (skipped + added.end.max(same + 1)) as u32,
            start,
            old: was,
            new: text,
            file_length: file.len(),
        })
    }
}
