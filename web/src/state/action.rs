//! What the user can do, and where each action is carried out.

use std::rc::Rc;
use std::time::Duration;

use xdslab::explain::{Lines, Link};
use xdslab::page::{Browsing, Remedy, Wish};
use xdslab::{Behaviour, File, Request, Scenario, Tab};

use super::{Baseline, State};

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
    /// Drops the requests after the so many that have finished.
    Stop(usize),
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
            Action::Stop(finished) => self.stop(finished),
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
}
