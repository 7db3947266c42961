//! The Diff tab. It is worked out only while it is open, and after the redraw.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{List, Selection};
use crate::diff::Differ;
use crate::explain::{Lines, Link, Story};
use crate::{Change, Request, ResourceChange, Scenario};

/// Of changes, and of resources. The rest follow when they are asked for.
const MOST: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiffView {
    pub verdict: String,
    /// False while there is only a verdict that says why not.
    pub is_compared: bool,
    pub is_equivalent: bool,
    pub changes: Vec<ChangeView>,
    pub others: Vec<String>,
    pub undecided: Vec<String>,
    pub resources: Vec<ResourceChange>,
    /// How many changes and resources are not listed.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeView {
    pub class: String,
    pub lines: Option<Lines>,
    pub differences: Vec<String>,
    pub example: String,
    /// As JSON, since a request needs a self-describing encoding.
    witness: String,
    /// Before and after.
    pub stories: [Story; 2],
}

impl ChangeView {
    pub fn witness(&self) -> Option<Request> {
        serde_json::from_str(&self.witness).ok()
    }
}

#[derive(Default)]
pub(super) struct DiffTab {
    differ: Differ,
    /// What `view` was worked out from.
    compared: Option<Scenario>,
    pub view: Option<Rc<DiffView>>,
    pub is_due: bool,
    most: usize,
}

impl DiffTab {
    /// While an edit is `stale`, the last diff stands, as the other views do.
    pub fn follow(&mut self, scenario: &Scenario, selection: &Selection, stale: bool) {
        if !selection.diff || scenario.baseline.is_empty() {
            (self.compared, self.view, self.is_due) = (None, None, false);
            return;
        }
        let most = selection.browsing.most(List::Changes, MOST);
        if std::mem::replace(&mut self.most, most) != most {
            self.compared = None;
        }
        let is_current = self.compared.as_ref() == Some(scenario);
        self.is_due = !(is_current || stale);
        if stale && self.view.is_none() {
            self.view = Some(Rc::new(unmended()));
        }
    }

    pub fn catch_up(&mut self, scenario: &Scenario) {
        if std::mem::take(&mut self.is_due) {
            let (diff, files) = (self.differ.diff(scenario), scenario.files.len());
            let [before, after] = self
                .differ
                .labs()
                .each_ref()
                .map(|it| it.broken_files().len());
            self.view = Some(Rc::new(match after > before {
                true => unmended(),
                false => draw(diff, files, self.most),
            }));
            self.compared = Some(scenario.clone());
        }
    }
}

/// A diff reads the text as it is, and would take a broken document for a deleted one.
fn unmended() -> DiffView {
    DiffView {
        verdict: "Mend the YAML to see what it changes.".to_owned(),
        ..DiffView::default()
    }
}

/// Only the first `files` are those in the editor: a diff has an assumed file of its own.
fn draw(mut diff: crate::Diff, files: usize, most: usize) -> DiffView {
    let (verdict, is_equivalent) = (diff.verdict(), diff.is_equivalent());
    let unlisted =
        diff.changes.len().saturating_sub(most) + diff.resources.len().saturating_sub(most);
    diff.resources.truncate(most);
    for resource in &mut diff.resources {
        resource
            .hunks
            .iter_mut()
            .for_each(|hunk| hunk.lines = hunk.lines.filter(|it| it.file < files));
    }
    let change = |mut change: Change| {
        keep_links(&mut change.stories[0], 0);
        keep_links(&mut change.stories[1], files);
        ChangeView {
            example: change.example(),
            witness: serde_json::to_string(&change.witness).unwrap_or_default(),
            class: change.class,
            lines: change.lines.filter(|it| it.file < files),
            differences: change.differences,
            stories: change.stories,
        }
    };
    DiffView {
        verdict,
        is_compared: true,
        is_equivalent,
        changes: diff.changes.into_iter().take(most).map(change).collect(),
        others: diff.others,
        undecided: diff.undecided,
        resources: diff.resources,
        unlisted,
    }
}

/// Keeps the links into the first so many files. The chain shows another request, or proxy.
fn keep_links(story: &mut Story, files: usize) {
    for stage in story.hops.iter_mut().flat_map(|hop| &mut hop.stages) {
        for row in stage.rows.iter_mut().chain([&mut stage.head]) {
            let lines = row.link.lines.filter(|it| it.file < files);
            row.link = Link { node: None, lines };
        }
    }
}
