//! All that the user has chosen, and what each of their actions does to it.

mod baseline;
mod browsing;
mod checks;
mod fix;
mod rollout;
mod steps;

use std::rc::Rc;
use std::time::Duration;

use xdslab::explain::{Layer, Lines, Link, NodeId};
use xdslab::page::{Browsing, ConfigSelection, List, Remedy, Selection, Wish};
use xdslab::{Behaviour, File, Request, Scenario, Step, Tab, View};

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

#[derive(Clone, Debug)]
pub enum Action {
    /// The open file's text, and the cursor's line.
    Edit(String, u32),
    Fix(Remedy),
    OpenFile(usize),
    AddFile,
    Drop(File),
    RemoveFile,
    /// Makes the assumed YAML a file of the user's own.
    Adopt(String),
    OpenTab(Tab),
    Search(String),
    /// What follows `istioctl proxy-config`.
    AskTable(String),
    Unfold(bool),
    Browse(Browsing),
    PutCursor(Lines),
    Pick(Link),
    PickInEditor(Link),
    Unpin,
    ChooseSender(String),
    CompareCallers,
    Draft(Request),
    Send,
    Try(Request),
    ShowRequest(usize),
    ShowHop(usize),
    /// Keeps only the first so many requests, and the checks.
    KeepRequests(usize),
    Wish(Wish),
    Grant(Result<String, String>),
    RemoveCheck(usize),
    SetSeed(u64),
    SetApp(String, Behaviour),
    ResetCounters,
    Baseline(Baseline),
    /// Shows an instant of the rollout, or with none the files as they stand.
    Seek(Option<Duration>),
    SetDelay(String, Duration),
    RunPlan(Box<Scenario>),
    OpenStep(usize),
    Predict(usize),
    FinishStep,
    Solve,
    StartOver,
    Undo,
    Dismiss,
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

    pub fn apply(&mut self, action: Action) {
        if let Action::Send | Action::Try(_) | Action::ShowRequest(_) | Action::Predict(_) = action
        {
            // A request of the user's own meets the files as they stand.
            (self.seeks_failure, self.view.at) = (true, None);
            self.turn_to_request();
        }
        match action {
            Action::Edit(text, line) => {
                self.follow_typing(line);
                self.edit(text);
            }
            Action::Fix(remedy) => self.fix(&remedy),
            Action::OpenFile(file) => self.view.file = file,
            Action::AddFile => self.add_file(File::new("more.yaml", "")),
            Action::Drop(file) => self.add_file(file),
            Action::RemoveFile => self.remove_file(),
            Action::Adopt(text) => self.add_file(File::new("cluster.yaml", text)),
            Action::OpenTab(tab) => self.view.tab = tab,
            Action::Search(search) => self.search = search,
            Action::AskTable(arguments) => self.view.table = arguments,
            Action::Unfold(unfold) => (self.view.unfold, self.browsing.page) = (unfold, 0),
            Action::Browse(browsing) => self.browsing = browsing,
            Action::PutCursor(lines) => self.browsing.cursor = Some(lines),
            Action::Pick(link) => self.pick(link, false),
            Action::PickInEditor(link) => self.pick(link, true),
            Action::Unpin => self.pin = None,
            Action::ChooseSender(sender) => self.choose_sender(sender),
            Action::CompareCallers => self.view.compare = true,
            Action::Draft(request) => self.draft = Rc::new(request),
            Action::Send => self.send(),
            Action::Try(request) => {
                self.draft = Rc::new(request);
                self.send();
            }
            Action::ShowRequest(index) => self.show_request(index),
            Action::ShowHop(hop) => self.view.hop = hop,
            Action::KeepRequests(count) => self.keep_requests(count),
            Action::Wish(wish) => self.wish = Some(wish),
            Action::Grant(granted) => self.grant(granted),
            Action::RemoveCheck(index) => self.remove_check(index),
            Action::SetSeed(seed) => self.change().seed = seed,
            Action::SetApp(app, behaviour) => {
                self.change().upstreams.insert(app, behaviour);
            }
            Action::ResetCounters => self.resets += 1,
            Action::Baseline(which) => self.set_baseline(which),
            Action::Seek(at) => (self.view.at, self.view.hop, self.view.compare) = (at, 0, false),
            Action::SetDelay(name, length) => self.set_delay(&name, length),
            Action::RunPlan(plan) => self.run_plan(*plan),
            Action::OpenStep(index) => self.open_step(index),
            Action::Predict(choice) => self.predict(choice),
            Action::FinishStep => self.finish_step(),
            Action::Solve => self.solve(),
            Action::StartOver => self.start_over(),
            Action::Undo => self.undo(),
            Action::Dismiss => self.notice = None,
        }
    }

    /// The scenario, for changing. Undoing after this would lose the change, so the offer ends.
    fn change(&mut self) -> &mut Scenario {
        self.notice.take_if(|notice| !notice.is_error);
        Rc::make_mut(&mut self.scenario)
    }

    fn edit(&mut self, text: String) {
        // The pinned lines may have moved.
        self.pin = None;
        let (index, old_name) = (self.view.file, self.title().to_owned());
        if let Some(file) = self.change().files.get_mut(index) {
            file.text = text;
        }
        // YAML that is pasted over something unrelated is where "What changed?" starts from.
        let mentions =
            |files: &[File], name: &str| files.iter().any(|file| file.text.contains(name));
        if !mentions(&self.scenario.files, &old_name) && !mentions(&self.opened_files, self.title())
        {
            self.opened_files = Rc::new(self.scenario.files.clone());
        }
    }

    fn add_file(&mut self, mut file: File) {
        let files = &mut self.change().files;
        let wished = file.name.clone();
        let (stem, ending) = wished.split_at(wished.rfind('.').unwrap_or(wished.len()));
        for number in 2.. {
            if files.iter().all(|other| other.name != file.name) {
                break;
            }
            file.name = format!("{stem}-{number}{ending}");
        }
        files.push(file);
        self.view.file = files.len() - 1;
        self.pin = None;
    }

    fn remove_file(&mut self) {
        let (before, index) = (self.snapshot(), self.view.file);
        if index < before.files.len() {
            let removed = self.change().files.remove(index);
            self.view.file = index.saturating_sub(1);
            self.pin = None;
            self.offer_undo(format!("Removed {}.", removed.name), before);
        }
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

    fn choose_sender(&mut self, sender: String) {
        Rc::make_mut(&mut self.draft).from = None;
        self.change().from = Some(sender);
        if let Some(index) = self.shown_request() {
            self.release_sender(index);
        }
        (self.view.hop, self.view.compare) = (0, false);
    }

    fn send(&mut self) {
        let mut request = Request::clone(&self.draft);
        request.url = request.url.trim().to_owned();
        request.expect.clear();
        if !request.url.starts_with("https://") {
            (request.sni, request.cert) = (None, None);
        }
        request
            .headers
            .retain(|(name, value)| !(name.is_empty() && value.is_empty()));
        self.change().requests.push(request);
        (self.view.request, self.view.hop) = (None, 0);
    }

    fn show_request(&mut self, index: usize) {
        if let Some(request) = self.scenario.requests.get(index) {
            self.draft = Rc::new(request.clone());
            (self.view.request, self.view.hop) = (Some(index), 0);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn after(actions: impl IntoIterator<Item = Action>) -> State {
        let mut state = State::new(Scenario::of_text("mesh.yaml", "first"));
        actions.into_iter().for_each(|action| state.apply(action));
        state
    }

    fn files(state: &State) -> Vec<(&str, &str)> {
        let files = state.scenario.files.iter();
        files.map(|file| (&*file.name, &*file.text)).collect()
    }

    #[test]
    fn new_files_get_names_of_their_own() {
        let state = after([
            Action::AddFile,
            Action::AddFile,
            Action::Edit("x".into(), 1),
        ]);
        let want = [
            ("mesh.yaml", "first"),
            ("more.yaml", ""),
            ("more-2.yaml", "x"),
        ];
        assert_eq!(files(&state), want);
    }

    #[test]
    fn changes_are_counted_from_unrelated_yaml_that_was_pasted() {
        let mut state = State::new(Scenario::of_text("mesh.yaml", "name: reviews"));
        for text in [
            "name: reviews\nweight: 1",
            "name: shop",
            "name: shop\nweight: 2",
        ] {
            state.apply(Action::Edit(text.into(), 1));
        }
        assert_eq!(state.opened_files[0].text, "name: shop");
    }

    #[test]
    fn a_removed_file_comes_back() {
        let edit = Action::Edit("typed".into(), 1);
        let state = after([Action::AddFile, edit, Action::RemoveFile, Action::Undo]);
        assert_eq!(
            files(&state),
            [("mesh.yaml", "first"), ("more.yaml", "typed")]
        );
    }

    #[test]
    fn sending_drops_blank_header_rows_and_shows_the_new_request() {
        let mut draft = Request::get(" http://reviews/ ");
        draft.headers = vec![Default::default(), ("end-user".into(), String::new())];
        let state = after([
            Action::Draft(draft),
            Action::Send,
            Action::ShowRequest(0),
            Action::Send,
        ]);
        assert_eq!(state.shown_request(), Some(1));
        assert_eq!(state.scenario.requests[0].url, "http://reviews/");
        assert_eq!(state.scenario.requests[0].headers.len(), 1);
    }
}
