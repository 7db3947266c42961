//! What each EnvoyFilter's patches did to a pod's proxy.

use manifest::PatchOperation;
use source::Span;
use translate::{Edit, PatchRecord};

use super::Sheet;

/// How many of a patch's edits are compared, and how many different results and places are shown.
const MOST_EDITS: usize = 200;
const MOST_DIFFS: usize = 3;
const MOST_PLACES: usize = 3;
const MOST_LINES: usize = 24;

impl Sheet<'_> {
    /// Each patch of the EnvoyFilter with this name: what it changed, in lines that start with `+`
    /// or `-`, or why it changed nothing.
    pub(super) fn patches(&mut self, name: Span, records: &[PatchRecord]) {
        for record in records.iter().filter(|it| it.resource.span == name) {
            self.patch(record);
        }
    }

    fn patch(&mut self, record: &PatchRecord) {
        let (number, noun) = (record.index + 1, record.kind.noun());
        if let Some(miss) = &record.miss {
            self.say(
                1,
                Some(record.span),
                format!("Patch {number} changed nothing"),
            );
            return self.say(2, Some(miss.span), format!("Why: {miss}"));
        }
        let verb = match record.operation {
            PatchOperation::Merge => "changed",
            PatchOperation::Remove => "removed",
            PatchOperation::Replace => "replaced",
            _ => "added",
        };
        let count = record.edits.len();
        let plural = if count == 1 { "" } else { "s" };
        self.say(
            1,
            Some(record.span),
            format!("Patch {number} {verb} {count} {noun}{plural}"),
        );
        let mut told = 0;
        for (lines, places) in diffs(record).into_iter().take(MOST_DIFFS) {
            told += places.len();
            self.places(&places);
            lines.into_iter().for_each(|line| self.say(3, None, line));
        }
        if told < count {
            self.say(2, None, format!("And {} more, not shown", count - told));
        }
    }

    fn places(&mut self, places: &[&str]) {
        let mut distinct = places.to_vec();
        distinct.dedup();
        for place in distinct.iter().take(MOST_PLACES) {
            let times = match places.iter().filter(|it| *it == place).count() {
                1 => String::new(),
                count => format!(" (in {count} places)"),
            };
            self.say(2, None, format!("In {place}{times}"));
        }
        if distinct.len() > MOST_PLACES {
            self.say(
                2,
                None,
                format!("And alike in {} more", distinct.len() - MOST_PLACES),
            );
        }
    }
}

/// Each different diff, with the places where it is found.
fn diffs(record: &PatchRecord) -> Vec<(Vec<String>, Vec<&str>)> {
    let mut groups: Vec<(Vec<String>, Vec<&str>)> = Vec::new();
    for Edit {
        place,
        before,
        after,
        ..
    } in record.edits.iter().take(MOST_EDITS)
    {
        let changes = xds::diff(before.as_ref(), after.as_ref(), record.kind.message());
        let most = if after.is_some() { MOST_LINES } else { 3 };
        let lines: Vec<_> = changes.iter().flat_map(|it| it.lines(most)).collect();
        match groups.iter_mut().find(|(known, _)| *known == lines) {
            Some((_, places)) => places.push(place),
            None => groups.push((lines, vec![place])),
        }
    }
    groups
}
