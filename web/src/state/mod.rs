//! All that the user has chosen. The other files say what each of their actions does to it.

mod action;
mod baseline;
mod browsing;
mod checks;
mod files;
mod fix;
mod requests;
mod rollout;
mod steps;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use xdslab::explain::{Layer, Lines, Link, NodeId};
use xdslab::page::{Browsing, ConfigSelection, List, Selection, Wish};
use xdslab::{File, Request, Scenario, Step, Tab, View};

pub use self::action::Action;
pub use self::baseline::Baseline;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Its own `view` is only as fresh as the open step: moving about must not look like an edit.
    pub scenario: Rc<Scenario>,
    pub view: View,
    /// The files before any edit, which may become the baseline.
    pub opened_files: Rc<Vec<File>>,
    /// The request being written.
    pub draft: Rc<Request>,
    pub search: String,
    pub browsing: Browsing,
    /// The node that Config shows, which outlasts the pin that chose it.
    pub opened: Option<NodeId>,
    /// How often the counters have been reset.
    pub resets: u32,
    pub pin: Option<Pin>,
    /// A request has just been chosen, and opens on the proxy that fails it, if one does.
    pub seeks_failure: bool,
    /// The choice that the learner has predicted in the open step.
    pub prediction: Option<usize>,
    pub notice: Option<Notice>,
    /// Checks that the lab has yet to write.
    pub wish: Option<Wish>,
    /// Counts the scenarios that have replaced one another, each with an undo history of its own.
    pub generation: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub link: Link,
    /// Changes with each pick, so that picking the same thing again reveals it again.
    pub serial: u32,
    /// A pin made by the cursor must not scroll the editor from under it.
    pub from_editor: bool,
    /// A lesson only lights what it points at.
    pub from_lesson: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub offer: Option<Offer>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Offer {
    Undo(Rc<Scenario>),
    BackToDraft,
}

impl State {
    pub fn new(mut scenario: Scenario) -> Self {
        if scenario.view.step.is_none() {
            scenario.open_step(0);
        }
        let mut state = State {
            opened_files: Rc::new(scenario.files.clone()),
            scenario: Rc::new(scenario),
            ..State::default()
        };
        state.adopt_view();
        state
    }

    /// Takes up the view that the scenario asks for, as far as it exists.
    fn adopt_view(&mut self) {
        let scenario = self.scenario.clone();
        self.view = scenario.view.clone();
        self.view.file = Some(self.view.file)
            .filter(|file| *file <= scenario.files.len())
            .unwrap_or(0);
        self.view.request = self
            .view
            .request
            .filter(|index| *index < scenario.requests.len());
        self.opened = self.view.resource.as_deref().and_then(resource_id);
        if let Some(opened) = &mut self.opened {
            opened.parts.clone_from(&self.view.part);
        }
        (self.pin, self.prediction) = (None, None);
        let asked = self
            .step()
            .and_then(|step| step.checks().into_iter().next());
        let shown = self
            .shown_request()
            .and_then(|index| scenario.requests.get(index).cloned());
        if let Some(request) = shown.or(asked) {
            self.draft = Rc::new(request);
        }
    }

    /// The scenario with the view as it is now.
    pub fn snapshot(&self) -> Scenario {
        let mut scenario = Scenario::clone(&self.scenario);
        scenario.view = self.view.clone();
        let opened = self
            .opened
            .as_ref()
            .filter(|_| self.view.tab == Tab::Config);
        scenario.view.resource =
            opened.map(|id| format!("{}/{}", layer_word(id.layer), id.resource));
        scenario.view.part = opened.map(|id| id.parts.clone()).unwrap_or_default();
        scenario
    }

    /// The scenario's own, or else the first name in its YAML.
    pub fn title(&self) -> &str {
        let mut lines = self
            .scenario
            .files
            .iter()
            .flat_map(|file| file.text.lines().take(50));
        let name = || {
            lines.find_map(|line| {
                Some(
                    line.split_once("name: ")?
                        .1
                        .split([',', '}'])
                        .next()?
                        .trim(),
                )
            })
        };
        Some(self.scenario.title.as_str())
            .filter(|title| !title.is_empty())
            .or_else(name)
            .unwrap_or("Untitled")
    }

    pub fn step(&self) -> Option<&Step> {
        self.scenario.steps.get(self.view.step?)
    }

    pub fn selection(&self) -> Selection {
        Selection {
            request: self.view.request,
            hop: self.view.hop,
            compare: self.view.compare,
            unfold: self.view.unfold,
            diff: self.view.tab == Tab::Diff,
            rollout: self.view.tab == Tab::Rollout,
            at: self.view.at,
            coverage: self.view.tab == Tab::Checks,
            wish: self.wish,
            browsing: Box::new(self.browsing.clone()),
            config: (holder(self.view.tab) == Tab::Config).then(|| ConfigSelection {
                node: self.opened.clone(),
                search: self.search.clone(),
                stats: (self.view.tab == Tab::Stats).then_some(self.resets),
                table: (self.view.tab == Tab::Table).then(|| self.view.table.clone()),
                describe: self.view.tab == Tab::Describe,
                applied: self.view.tab == Tab::Applied,
            }),
        }
    }

    pub fn shown_request(&self) -> Option<usize> {
        self.view
            .request
            .or(self.scenario.requests.len().checked_sub(1))
    }

    /// The scenario, for changing. Undoing after this would lose the change, so the offer ends.
    fn change(&mut self) -> &mut Scenario {
        self.notice.take_if(|notice| !notice.is_error);
        Rc::make_mut(&mut self.scenario)
    }

    fn offer_undo(&mut self, text: String, before: Scenario) {
        self.notice = Some(Notice {
            text,
            is_error: false,
            offer: Some(Offer::Undo(Rc::new(before))),
        });
    }

    fn undo(&mut self) {
        if let Some(Offer::Undo(before)) = self.notice.take().and_then(|notice| notice.offer) {
            self.scenario = before;
            self.adopt_view();
        }
    }

    fn pick(&mut self, link: Link, from_editor: bool) {
        // The editor stays on the user's own file unless they ask for the line itself.
        let own = |file: &usize| link.node.is_none() || *file < self.scenario.files.len();
        if let Some(file) = link.lines.map(|lines| lines.file).filter(own) {
            self.view.file = file;
        }
        if link.node.is_some() {
            self.open_resource(link.node.clone());
        } else if !from_editor {
            self.browsing.cursor = link.lines.map(|it| Lines {
                last: it.first,
                ..it
            });
        }
        self.pin = Some(Pin {
            link,
            serial: self.pin.as_ref().map_or(0, |pin| pin.serial + 1),
            from_editor,
            from_lesson: false,
        });
    }

    fn open_resource(&mut self, node: Option<NodeId>) {
        let whole = |it: &Option<NodeId>| it.as_ref().map(NodeId::whole);
        if self.opened.is_some() && whole(&self.opened) != whole(&node) {
            self.browsing.whole.retain(|it| *it != List::Json);
        }
        self.opened = node;
    }
}

/// The tab that is current while `tab` is open.
pub fn holder(tab: Tab) -> Tab {
    match tab {
        Tab::Stats | Tab::Table | Tab::Describe | Tab::Applied => Tab::Config,
        other => other,
    }
}

fn layer_word(layer: Layer) -> String {
    layer.names().0.to_lowercase()
}

/// From `route/9080` and the like.
fn resource_id(text: &str) -> Option<NodeId> {
    let (word, name) = text.split_once('/')?;
    let layer = Layer::WITH_SECRETS
        .into_iter()
        .find(|layer| layer_word(*layer) == word)?;
    Some(NodeId::new(layer, name))
}
