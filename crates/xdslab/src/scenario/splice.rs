//! An edit as the little that it changes, so that a keystroke does not send megabytes to the lab.

use serde::{Deserialize, Serialize};
use source::{common_prefix, common_suffix, replace_range};

use crate::File;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    pub(crate) file: usize,
    /// The bytes that are replaced.
    pub(crate) start: usize,
    pub(crate) end: usize,
    #[serde(skip)]
    pub(crate) text: String,
}

/// How two lists of files differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Difference {
    None,
    /// In the text of one file.
    Spliced(Box<Splice>),
    /// In more than that.
    Other,
}

impl Difference {
    pub fn between(old: &[File], new: &[File]) -> Difference {
        if !are_named_alike(old, new) {
            return Difference::Other;
        }
        let pairs = old.iter().zip(new).enumerate();
        let mut splices =
            pairs.filter_map(|(file, (old, new))| Splice::of(file, &old.text, &new.text));
        match (splices.next(), splices.next()) {
            (None, _) => Difference::None,
            (Some(splice), None) => Difference::Spliced(Box::new(splice)),
            _ => Difference::Other,
        }
    }

    /// As `!=`, but quick.
    pub fn exists(old: &[File], new: &[File]) -> bool {
        let is_same = |(old, new): (&File, &File)| is_same_text(&old.text, &new.text);
        !are_named_alike(old, new) || !old.iter().zip(new).all(is_same)
    }

    /// Whether no more than typing lies between them.
    pub(crate) fn is_slight(&self) -> bool {
        const MOST_BYTES: usize = 4000;
        match self {
            Difference::None => true,
            Difference::Spliced(it) => it.text.len().max(it.end - it.start) <= MOST_BYTES,
            Difference::Other => false,
        }
    }
}

fn are_named_alike(old: &[File], new: &[File]) -> bool {
    let is_alike = |(old, new): (&File, &File)| old.name == new.name && old.unread == new.unread;
    old.len() == new.len() && old.iter().zip(new).all(is_alike)
}

/// As `==`, which in WebAssembly takes milliseconds for a large mesh.
pub fn is_same_text(one: &str, other: &str) -> bool {
    one.len() == other.len() && common_prefix(one.as_bytes(), other.as_bytes()) == one.len()
}

impl Splice {
    fn of(file: usize, old: &str, new: &str) -> Option<Splice> {
        let start = old.floor_char_boundary(common_prefix(old.as_bytes(), new.as_bytes()));
        let (old_rest, new_rest) = (&old.as_bytes()[start..], &new.as_bytes()[start..]);
        let end = old.ceil_char_boundary(old.len() - common_suffix(old_rest, new_rest));
        let text = new[start..new.len() - (old.len() - end)].to_owned();
        (start < end || !text.is_empty()).then_some(Splice {
            file,
            start,
            end,
            text,
        })
    }

    /// Returns the file's new text, unless the splice was made for other files.
    pub(crate) fn apply<'a>(&self, files: &'a mut [File]) -> Option<&'a str> {
        let text = &mut files.get_mut(self.file)?.text;
        text.get(self.start..self.end)?;
        replace_range(text, self.start..self.end, &self.text);
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_splice_turns_any_text_into_any_other() {
        // The syllables share their first and their last bytes.
        let texts = [
            "", "a", "aa", "aba", "가", "각", "갂a", "a가", "a갰", "가가", "ㅀ",
        ];
        for old in texts {
            for new in texts {
                let (mut files, wanted) = ([File::new("a", old)], [File::new("a", new)]);
                match Difference::between(&files, &wanted) {
                    Difference::Spliced(splice) => _ = splice.apply(&mut files),
                    other => assert_eq!((other, old), (Difference::None, new)),
                }
                assert_eq!(files, wanted);
            }
        }
    }
}
