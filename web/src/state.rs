//! All that the user has chosen, and what each of their actions does to it.

use std::rc::Rc;

use xdslab::explain::{Link, NodeId};
use xdslab::page::{ConfigSelection, Selection};
use xdslab::{Behaviour, File, Request, Scenario};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Chain,
    Config,
    Problems,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub scenario: Rc<Scenario>,
    /// The file in the editor. One past the last is the assumed file.
    pub file: usize,
    pub tab: Tab,
    /// The request being written.
    pub draft: Rc<Request>,
    /// The sent request whose outcome is shown; by default the last.
    pub request: Option<usize>,
    pub hop: usize,
    pub unfold: bool,
    pub search: String,
    /// The resource that Config shows, which outlasts the pin that chose it.
    pub opened: Option<NodeId>,
    pub pin: Option<Pin>,
    pub notice: Option<Notice>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub link: Link,
    /// Changes with each pick, so that picking the same thing again reveals it again.
    pub serial: u32,
    /// A pin made by the cursor must not scroll the editor from under it.
    pub from_editor: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub undo: Option<Rc<Scenario>>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Edit(String),
    OpenFile(usize),
    AddFile,
    RemoveFile,
    /// Makes the assumed YAML a file of the user's own.
    Adopt(String),
    OpenTab(Tab),
    Search(String),
    Unfold(bool),
    Pick(Link),
    PickInEditor(Link),
    Unpin,
    ChooseSender(String),
    Draft(Request),
    Send,
    Try(String),
    ShowRequest(usize),
    ShowHop(usize),
    /// Keeps only the first so many requests.
    KeepRequests(usize),
    SetSeed(u64),
    SetApp(String, Behaviour),
    Undo,
    Dismiss,
}

impl State {
    pub fn new(scenario: Scenario) -> Self {
        let draft = scenario.requests.last().cloned().unwrap_or_default();
        State {
            scenario: Rc::new(scenario),
            draft: Rc::new(draft),
            ..State::default()
        }
    }

    pub fn selection(&self) -> Selection {
        Selection {
            request: self.request,
            hop: self.hop,
            unfold: self.unfold,
            config: (self.tab == Tab::Config).then(|| ConfigSelection {
                node: self.opened.clone(),
                search: self.search.clone(),
                stats: None,
            }),
        }
    }

    pub fn shown_request(&self) -> Option<usize> {
        self.request.or(self.scenario.requests.len().checked_sub(1))
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Edit(text) => self.edit(text),
            Action::OpenFile(file) => self.file = file,
            Action::AddFile => self.add_file("more", String::new()),
            Action::RemoveFile => self.remove_file(),
            Action::Adopt(text) => self.add_file("cluster", text),
            Action::OpenTab(tab) => self.tab = tab,
            Action::Search(search) => self.search = search,
            Action::Unfold(unfold) => self.unfold = unfold,
            Action::Pick(link) => self.pick(link, false),
            Action::PickInEditor(link) => self.pick(link, true),
            Action::Unpin => self.pin = None,
            Action::ChooseSender(sender) => self.choose_sender(sender),
            Action::Draft(request) => self.draft = Rc::new(request),
            Action::Send => self.send(),
            Action::Try(url) => {
                self.draft = Rc::new(Request::get(url));
                self.send();
            }
            Action::ShowRequest(index) => self.show_request(index),
            Action::ShowHop(hop) => self.hop = hop,
            Action::KeepRequests(count) => {
                self.change().requests.truncate(count);
                (self.request, self.hop) = (None, 0);
            }
            Action::SetSeed(seed) => self.change().seed = seed,
            Action::SetApp(app, behaviour) => {
                self.change().upstreams.insert(app, behaviour);
            }
            Action::Undo => self.undo(),
            Action::Dismiss => self.notice = None,
        }
    }

    /// The scenario, for changing. Undoing after this would lose the change, so the offer ends.
    fn change(&mut self) -> &mut Scenario {
        self.notice = None;
        Rc::make_mut(&mut self.scenario)
    }

    fn edit(&mut self, text: String) {
        // The pinned lines may have moved.
        self.pin = None;
        let index = self.file;
        if let Some(file) = self.change().files.get_mut(index) {
            file.text = text;
        }
    }

    fn add_file(&mut self, stem: &str, text: String) {
        let files = &mut self.change().files;
        let mut name = format!("{stem}.yaml");
        for number in 2.. {
            if files.iter().all(|file| file.name != name) {
                break;
            }
            name = format!("{stem}-{number}.yaml");
        }
        files.push(File::new(name, text));
        self.file = files.len() - 1;
        self.pin = None;
    }

    fn remove_file(&mut self) {
        let (before, index) = (self.scenario.clone(), self.file);
        let Some(file) = before.files.get(index) else {
            return;
        };
        self.change().files.remove(index);
        self.file = index.saturating_sub(1);
        self.pin = None;
        self.notice = Some(Notice {
            text: format!("Removed {}.", file.name),
            undo: Some(before.clone()),
        });
    }

    fn undo(&mut self) {
        if let Some(before) = self.notice.take().and_then(|notice| notice.undo) {
            *self = State::new(Rc::unwrap_or_clone(before));
        }
    }

    fn pick(&mut self, link: Link, from_editor: bool) {
        // The editor stays on the user's own file unless they ask for the line itself.
        let own = |file: &usize| link.node.is_none() || *file < self.scenario.files.len();
        if let Some(file) = link.lines.map(|lines| lines.file).filter(own) {
            self.file = file;
        }
        if link.node.is_some() {
            self.opened.clone_from(&link.node);
        }
        self.pin = Some(Pin {
            link,
            serial: self.pin.as_ref().map_or(0, |pin| pin.serial + 1),
            from_editor,
        });
    }

    fn choose_sender(&mut self, sender: String) {
        self.change().from = Some(sender);
        self.hop = 0;
    }

    fn send(&mut self) {
        let mut request = Request::clone(&self.draft);
        request.url = request.url.trim().to_owned();
        request
            .headers
            .retain(|(name, value)| !(name.is_empty() && value.is_empty()));
        self.change().requests.push(request);
        (self.request, self.hop) = (None, 0);
    }

    fn show_request(&mut self, index: usize) {
        if let Some(request) = self.scenario.requests.get(index) {
            self.draft = Rc::new(request.clone());
            (self.request, self.hop) = (Some(index), 0);
        }
    }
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
        let state = after([Action::AddFile, Action::AddFile, Action::Edit("x".into())]);
        let want = [
            ("mesh.yaml", "first"),
            ("more.yaml", ""),
            ("more-2.yaml", "x"),
        ];
        assert_eq!(files(&state), want);
    }

    #[test]
    fn a_removed_file_comes_back() {
        let edit = Action::Edit("typed".into());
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
