//! The files being edited, as documents that are parsed once.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use crate::cut::{Content, Cut, Layout};
use crate::line_index::LineIndex;
use crate::{Document, DocumentId, LineRange, Location, Position, Span, heirs, syntax};

#[derive(Debug, Default)]
pub struct Sources {
    documents: Vec<Rc<Document>>,
    placed: BTreeMap<DocumentId, Placed>,
    /// Earlier versions of documents, for as long as someone holds them.
    retired: BTreeMap<DocumentId, Retired>,
    set_aside: Vec<LineRange>,
    last_id: u32,
}

#[derive(Debug)]
struct Placed {
    parsed: Parsed,
    layout: Layout,
}

#[derive(Debug)]
struct Parsed {
    document: Rc<Document>,
    content: Rc<Content>,
    index: LineIndex,
}

#[derive(Debug)]
struct Retired {
    document: Weak<Document>,
    index: LineIndex,
    heir: DocumentId,
    line_offset: u32,
}

/// A file, and the last document in it that an update left unchanged.
type Gap = (usize, Option<DocumentId>);

impl Sources {
    /// Replaces the files. A document whose text is unchanged keeps its parse and id, even if it moves.
    pub fn update(&mut self, files: &[&str]) {
        let cut = Cut::new(files);
        self.set_aside = cut.set_aside;
        let old_order: Vec<_> = self
            .documents
            .drain(..)
            .map(|document| document.id)
            .collect();
        let old_files = old_order
            .iter()
            .map(|id| (*id, self.placed[id].layout.lines.file))
            .collect();
        let mut old = std::mem::take(&mut self.placed);
        let mut unclaimed: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for id in old_order.iter().rev() {
            unclaimed
                .entry(old[id].parsed.content.clone())
                .or_default()
                .push(*id);
        }
        let last_old_id = DocumentId(self.last_id);
        for (content, layout) in cut.documents {
            let kept = unclaimed
                .get_mut(&content)
                .and_then(|twins| old.remove(&twins.pop()?));
            let parsed = kept.map_or_else(|| self.parse(content), |placed| placed.parsed);
            self.documents.push(parsed.document.clone());
            self.placed
                .insert(parsed.document.id, Placed { parsed, layout });
        }
        let vanished = gaps(old_files, &|id| old.contains_key(&id));
        self.retire(old, &vanished, last_old_id);
    }

    fn parse(&mut self, content: Content) -> Parsed {
        self.last_id += 1;
        let id = DocumentId(self.last_id);
        let (root, diagnostics) = match syntax::parse_pasted(&content.text, id) {
            Ok(root) => (Some(root), Vec::new()),
            Err(error) => (None, vec![error]),
        };
        let content = Rc::new(content);
        let document = Rc::new(Document {
            id,
            root,
            diagnostics,
            default_namespace: content.namespace.clone(),
            content: content.clone(),
        });
        Parsed {
            document,
            index: LineIndex::new(&content.text),
            content,
        }
    }

    /// Links each vanished document, and its own earlier versions, to the one that replaced it.
    fn retire(
        &mut self,
        mut old: BTreeMap<DocumentId, Placed>,
        vanished: &BTreeMap<Gap, Vec<DocumentId>>,
        last_old_id: DocumentId,
    ) {
        let order = self
            .documents
            .iter()
            .map(|document| (document.id, self.placed[&document.id].layout.lines.file));
        let appeared = gaps(order.collect(), &|id| id > last_old_id);
        let mut moves = BTreeMap::new();
        for (gap, old_ids) in vanished {
            let new_ids = appeared.get(gap).map_or(&[][..], Vec::as_slice);
            let found = heirs::find(&texts(&old, old_ids), &texts(&self.placed, new_ids));
            moves.extend(old_ids.iter().zip(found).filter_map(|(id, heir)| {
                heir.map(|heir| (*id, (new_ids[heir.index], heir.line_offset)))
            }));
        }
        while let Some((id, Placed { parsed, .. })) = old.pop_first() {
            let document = Rc::downgrade(&parsed.document);
            self.retired.insert(
                id,
                Retired {
                    document,
                    index: parsed.index,
                    heir: id,
                    line_offset: 0,
                },
            );
        }
        self.retired.retain(|_, retired| {
            if let Some(&(heir, line_offset)) = moves.get(&retired.heir) {
                retired.heir = heir;
                retired.line_offset = retired.line_offset.saturating_add(line_offset);
            }
            retired.document.strong_count() > 0 && self.placed.contains_key(&retired.heir)
        });
    }

    /// In the order of the files and their lines. Empty documents are skipped.
    pub fn documents(&self) -> &[Rc<Document>] {
        &self.documents
    }

    /// The present version of a document: itself, or what edits have made of it. `None` once it is
    /// deleted. An earlier version is followed only while its `Rc<Document>` is held.
    pub fn current(&self, id: DocumentId) -> Option<DocumentId> {
        if self.placed.contains_key(&id) {
            Some(id)
        } else {
            Some(self.retired.get(&id)?.heir)
        }
    }

    /// `None` for an earlier version.
    pub(crate) fn present(&self, id: DocumentId) -> Option<(&Document, &Layout)> {
        let Placed { parsed, layout } = self.placed.get(&id)?;
        Some((&parsed.document, layout))
    }

    /// The file and lines of a document's present version.
    pub fn lines(&self, id: DocumentId) -> Option<LineRange> {
        Some(self.placed.get(&self.current(id)?)?.layout.lines)
    }

    /// Where a span stands in the files as typed. A span into an earlier version (see
    /// [`Self::current`]) lands on the same lines of the present one, as far as that reaches.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let Placed { parsed, layout } = self.placed.get(&self.current(span.document)?)?;
        let (index, line_offset) = match self.retired.get(&span.document) {
            Some(retired) => (&retired.index, retired.line_offset),
            None => (&parsed.index, 0),
        };
        let position = |offset| {
            let (line, column) = index.find(offset);
            let (line, column) = match line.saturating_add(line_offset) {
                line if (line as usize) < layout.columns.len() => (line, column),
                _ => (layout.lines.last - layout.lines.first, u32::MAX),
            };
            let columns = layout.columns[line as usize];
            Position {
                line: layout.lines.first + line,
                column: 1 + columns.margin + column.min(columns.width),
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

/// Groups the changed documents by the gap that they stand in. Each comes with its file.
fn gaps(
    order: Vec<(DocumentId, usize)>,
    changed: &dyn Fn(DocumentId) -> bool,
) -> BTreeMap<Gap, Vec<DocumentId>> {
    let mut gaps: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut gap = (0, None);
    for (id, file) in order {
        if gap.0 != file {
            gap = (file, None);
        }
        if changed(id) {
            gaps.entry(gap).or_default().push(id);
        } else {
            gap.1 = Some(id);
        }
    }
    gaps
}

fn texts<'a>(placed: &'a BTreeMap<DocumentId, Placed>, ids: &[DocumentId]) -> Vec<&'a str> {
    ids.iter()
        .map(|id| placed[id].parsed.content.text.as_str())
        .collect()
}
