//! The files being edited, as documents that outlive the edits to others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::{Rc, Weak};

use foldhash::HashMap;

use crate::content::Content;
use crate::cut::{Cut, Layout, document_of_length};
use crate::{Document, DocumentId, LineRange, Location, Position, Span, heirs, limits};

#[derive(Debug, Default)]
pub struct Sources {
    documents: Vec<Rc<Document>>,
    /// One for each of the documents.
    layouts: Vec<Layout>,
    places: HashMap<DocumentId, usize>,
    /// Earlier versions of documents, for as long as someone holds them.
    retired: BTreeMap<DocumentId, Retired>,
    set_aside: Vec<LineRange>,
    last_id: u32,
}

#[derive(Debug)]
struct Retired {
    document: Weak<Document>,
    content: Rc<Content>,
    heir: DocumentId,
    line_offset: u32,
}

/// Changed documents, by their file and the last document before them that an update left unchanged.
type Gaps = BTreeMap<(usize, Option<DocumentId>), Vec<Rc<Document>>>;

impl Sources {
    /// Replaces the files. A document whose text is unchanged keeps its parse and id, even if it moves.
    pub fn update(&mut self, files: &[&str]) {
        let (old, old_layouts) = (
            std::mem::take(&mut self.documents),
            std::mem::take(&mut self.layouts),
        );
        let earlier: Vec<_> = old.iter().map(|it| it.content.clone()).collect();
        let cut = Cut::new(files, &earlier);
        let sources = sources_of(&cut.documents, &earlier);
        let mut is_kept = vec![false; old.len()];
        for ((content, layout), source) in cut.documents.into_iter().zip(&sources) {
            let document = match *source {
                Some(at) => {
                    is_kept[at] = true;
                    old[at]
                        .content
                        .is_regular
                        .update(|was| was || content.is_regular.get());
                    old[at].clone()
                }
                None => self.number(content),
            };
            self.documents.push(document);
            self.layouts.push(layout);
        }
        self.set_aside = cut.set_aside;
        self.places.clear();
        self.places
            .extend(self.documents.iter().map(|it| it.id).zip(0..));
        let vanished = gaps(&old, &old_layouts, &|at| !is_kept[at]);
        let appeared = gaps(&self.documents, &self.layouts, &|at| sources[at].is_none());
        drop(old);
        self.retire(vanished, &appeared);
    }

    /// As [`Self::update`], for an edit that put `inserted` bytes in place of those `replaced`, and
    /// so made a file `text`. Returns the place of the one document that has changed. With `None`,
    /// the edit does more than that, and nothing has been done.
    pub fn amend(
        &mut self,
        file: usize,
        text: &str,
        replaced: Range<usize>,
        inserted: usize,
    ) -> Option<usize> {
        let has_begun = |it: &Layout| (it.lines.file, it.offset) <= (file, Some(replaced.start));
        let place = self.layouts.partition_point(has_begun).checked_sub(1)?;
        let (old, layout) = (self.documents[place].clone(), &self.layouts[place]);
        let start = layout.offset.filter(|_| layout.lines.file == file)?;
        // The last line's break may be one that the cut added.
        let old_end = (start + old.content.text.len()).min(text.len() + replaced.len() - inserted);
        let length = old_end.checked_sub(replaced.end)? + inserted + replaced.start - start;
        let content = document_of_length(text.get(start..)?, length)
            .filter(|it| text.len() <= limits::FILE_BYTES && *it != old.content)?;

        let shift = |line: u32| line + content.line_count - old.content.line_count;
        self.layouts[place].lines.last = shift(layout.lines.last);
        let later = self.layouts[place + 1..].iter_mut();
        for Layout { lines, offset, .. } in later.take_while(|it| it.lines.file == file) {
            (lines.first, lines.last) = (shift(lines.first), shift(lines.last));
            *offset = offset.map(|at| at + inserted - replaced.len());
        }
        let new = self.number(content);
        self.places.remove(&old.id);
        self.places.insert(new.id, place);
        self.documents[place] = new.clone();
        let alone = |document| Gaps::from([((file, None), vec![document])]);
        self.retire(alone(old), &alone(new));
        Some(place)
    }

    fn number(&mut self, content: Rc<Content>) -> Rc<Document> {
        self.last_id += 1;
        Rc::new(Document::new(DocumentId(self.last_id), content))
    }

    /// Links each vanished document, and its own earlier versions, to the one that replaced it.
    fn retire(&mut self, vanished: Gaps, appeared: &Gaps) {
        let mut moves = HashMap::default();
        for (gap, old) in vanished {
            let new = appeared.get(&gap).map_or(&[][..], Vec::as_slice);
            let found = heirs::find(&texts(&old), &texts(new));
            for (document, heir) in old.iter().zip(found) {
                moves
                    .extend(heir.map(|heir| (document.id, (new[heir.index].id, heir.line_offset))));
                let retired = Retired {
                    document: Rc::downgrade(document),
                    content: document.content.clone(),
                    heir: document.id,
                    line_offset: 0,
                };
                self.retired.insert(document.id, retired);
            }
        }
        self.retired.retain(|_, retired| {
            if let Some(&(heir, line_offset)) = moves.get(&retired.heir) {
                retired.heir = heir;
                retired.line_offset = retired.line_offset.saturating_add(line_offset);
            }
            retired.document.strong_count() > 0 && self.places.contains_key(&retired.heir)
        });
    }

    /// In the order of the files and their lines. Empty documents are skipped.
    pub fn documents(&self) -> &[Rc<Document>] {
        &self.documents
    }

    /// The present version of a document: itself, or what edits have made of it. `None` once it is
    /// deleted. An earlier version is followed only while its `Rc<Document>` is held.
    pub fn current(&self, id: DocumentId) -> Option<DocumentId> {
        if self.places.contains_key(&id) {
            Some(id)
        } else {
            Some(self.retired.get(&id)?.heir)
        }
    }

    /// A present document, and all those for which it is [`Self::current`].
    pub fn versions(&self, id: DocumentId) -> Vec<DocumentId> {
        let earlier = self.retired.iter().filter(|(_, it)| it.heir == id);
        earlier.map(|(old, _)| *old).chain([id]).collect()
    }

    /// `None` for an earlier version.
    pub(crate) fn present(&self, id: DocumentId) -> Option<(&Document, &Layout)> {
        let place = *self.places.get(&id)?;
        Some((&self.documents[place], &self.layouts[place]))
    }

    /// The file and lines of a document's present version.
    pub fn lines(&self, id: DocumentId) -> Option<LineRange> {
        Some(self.present(self.current(id)?)?.1.lines)
    }

    /// Where a span stands in the files as typed. A span into an earlier version (see
    /// [`Self::current`]) lands on the same lines of the present one, as far as that reaches.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let (Document { content, .. }, layout) = self.present(self.current(span.document)?)?;
        let (index, line_offset) = match self.retired.get(&span.document) {
            Some(retired) => (retired.content.index(), retired.line_offset),
            None => (content.index(), 0),
        };
        let position = |offset| {
            let (line, column) = index.find(offset);
            let (line, column) = match line.saturating_add(line_offset) {
                line if line < content.line_count => (line, column),
                _ => (content.line_count - 1, u32::MAX),
            };
            let width = content.index().width(line).unwrap_or(0);
            Position {
                line: layout.lines.first + line,
                column: 1 + layout.margin(line as usize) + column.min(width),
            }
        };
        Some(Location {
            file: layout.lines.file,
            start: position(span.start),
            end: position(span.end),
        })
    }

    /// Lines that were not read as YAML: prose, fences, commands and their output.
    pub fn set_aside(&self) -> &[LineRange] {
        &self.set_aside
    }
}

/// For each new document, the place of an earlier one with its text. None is taken twice.
fn sources_of(new: &[(Rc<Content>, Layout)], earlier: &[Rc<Content>]) -> Vec<Option<usize>> {
    let mut sources = vec![None; new.len()];
    // What the cut took over needs no comparing. It keeps the order.
    let mut next = 0;
    for ((content, _), source) in new.iter().zip(&mut sources) {
        if Rc::strong_count(content) > 1 {
            let skipped = earlier[next..]
                .iter()
                .position(|it| Rc::ptr_eq(it, content));
            *source = skipped.map(|skipped| next + skipped);
            next = source.map_or(next, |at| at + 1);
        }
    }
    let mut taken = sources.iter().rev().flatten().peekable();
    let mut unclaimed = HashMap::<_, Vec<_>>::default();
    for (at, content) in earlier.iter().enumerate().rev() {
        if taken.next_if_eq(&&at).is_none() {
            unclaimed.entry(content.key()).or_default().push(at);
        }
    }
    for ((content, _), source) in new.iter().zip(&mut sources) {
        if source.is_none() {
            *source = unclaimed.get_mut(&content.key()).and_then(Vec::pop);
        }
    }
    sources
}

fn gaps(
    documents: &[Rc<Document>],
    layouts: &[Layout],
    is_changed: &dyn Fn(usize) -> bool,
) -> Gaps {
    let (mut gaps, mut gap) = (Gaps::new(), (0, None));
    for (at, (document, layout)) in documents.iter().zip(layouts).enumerate() {
        if gap.0 != layout.lines.file {
            gap = (layout.lines.file, None);
        }
        if is_changed(at) {
            gaps.entry(gap).or_default().push(document.clone());
        } else {
            gap.1 = Some(document.id);
        }
    }
    gaps
}

fn texts(documents: &[Rc<Document>]) -> Vec<&str> {
    documents
        .iter()
        .map(|it| it.content.text.as_str())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutants::mutants;
    use crate::{common_prefix, common_suffix};

    #[test]
    fn an_amendment_does_what_an_update_does() {
        let (texts, mut taken) = (Vec::from_iter(mutants(20_000)), 0);
        for pair in texts.windows(2) {
            let (old, new) = (pair[0].as_bytes(), pair[1].as_bytes());
            let start = common_prefix(old, new);
            let kept = common_suffix(&old[start..], &new[start..]);
            let [mut amended, mut updated] = [(); 2].map(|()| Sources::default());
            amended.update(&["a: b", &pair[0], "c: d"]);
            updated.update(&["a: b", &pair[0], "c: d"]);
            let earlier = [amended.documents.clone(), updated.documents.clone()].concat();
            let (replaced, inserted) = (start..old.len() - kept, new.len() - kept - start);
            if amended.amend(1, &pair[1], replaced, inserted).is_none() {
                continue;
            }
            updated.update(&["a: b", &pair[1], "c: d"]);
            assert_eq!(amended.documents, updated.documents, "{pair:?}");
            assert_eq!(amended.layouts, updated.layouts, "{pair:?}");
            for id in earlier.iter().map(|it| it.id) {
                assert_eq!(amended.current(id), updated.current(id), "{pair:?}");
            }
            taken += 1;
        }
        assert!(taken > 2_000, "{taken}");
    }
}
